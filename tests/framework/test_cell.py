import copy
import pickle

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
from tests.harness import assert_close, noise

X, Y = noise(2, 3), noise(2, 3, seed=1)


class Product(nn.Cell):
    def construct(self, a, b):
        return a * b


class Counting(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight, self.calls = Parameter(noise(3, 3)), Parameter(0.0)

    def construct(self, x, is_read=False):
        result = ops.matmul(x, self.weight)
        ops.assign(self.calls, self.calls + 1)
        if is_read:
            result.asnumpy()
        return result


def names(cell):
    return list(cell.parameters_dict())


@pytest.mark.parametrize("is_read", [False, True])
def test_to_float_converts_reads_and_keeps_writes(mode, is_read):
    net = Counting().to_float(ms.float16)
    for _ in range(2):
        assert_close(net(Tensor(X), is_read), (X @ noise(3, 3)).astype(np.float16))
    assert_close((net.weight, net.calls), (noise(3, 3), np.float32(2)), 0)
    assert_close(ms.grad(net, None, net.weight)(Tensor(X)), X.T @ np.ones_like(X), 4e-3)


def test_to_float_of_a_child_wins_and_statistics_stay_exact(mode):
    net = nn.SequentialCell(nn.BatchNorm1d(3), nn.Dense(3, 1)).to_float(ms.float16).set_train()
    net[1].to_float(ms.float32)
    assert net(Tensor(X)).dtype is ms.float32
    assert_close(net[0].moving_mean, 0.1 * X.astype(np.float16).astype(np.float32).mean(0))


def test_forward_hooks(mode):
    net, seen = Product(), []
    before = net.register_forward_pre_hook(lambda cell, args: (args[0] + 1, args[1]))
    net.register_forward_hook(lambda cell, args, out: -out)
    net.register_forward_hook(lambda cell, args, kwargs, out: seen.append(out), prepend=True, with_kwargs=True)
    assert_close(net(Tensor(X), Tensor(Y)), -(X + 1) * Y)
    before.remove()
    assert_close(net(Tensor(X), Tensor(Y)), -X * Y)
    assert_close(seen, [(X + 1) * Y, X * Y])


def test_backward_hooks(mode):
    net, seen = Product(), []
    net.register_backward_pre_hook(lambda cell, given: (given[0] * 2,))
    net.register_backward_hook(lambda cell, inputs, given: seen.append((inputs, given)) or (inputs[0], -inputs[1]))
    assert_close(ms.grad(net, (0, 1))(Tensor(X), Tensor(Y)), (2 * Y, -2 * X))
    assert_close(seen, [((2 * Y, 2 * X), (np.full_like(X, 2),))])


def test_backward_hook_of_a_first_layer(mode):
    net, seen = nn.Dense(3, 1), []
    net.register_backward_hook(lambda cell, inputs, given: seen.append((inputs, given[0].shape)))
    ms.grad(net, None, net.weight)(Tensor(X))
    assert seen == [((None,), (2, 1))]


def test_set_inputs():
    ms.set_context(mode=ms.GRAPH_MODE)
    net, rows = Product(), ms.Symbol(divisor=2, unique=True)
    net.set_inputs(Tensor(shape=[rows, None], dtype=ms.float32), Tensor(shape=[rows, 3], dtype=ms.float32))
    assert [x.shape for x in net.get_inputs()] == [(-1, -1), (-1, 3)]
    assert_close(net(Tensor(X), Tensor(Y)), X * Y)
    for a, b in [(X[:1], Y[:1]), (X, noise(4, 3)), (X, Y[0])]:
        with pytest.raises(ValueError, match="'set_inputs' declared"):
            net(Tensor(a), Tensor(b))
    with pytest.raises(TypeError, match="as Float32"):
        net(Tensor(X, ms.float16), Tensor(Y))
    with pytest.raises(TypeError, match="has no value"):
        Tensor(dtype=ms.float32) + 1


def _with_buffers():
    net = nn.SequentialCell(nn.Dense(3, 1))
    net[0].register_buffer("kept", Tensor(X))
    net[0].register_buffer("passing", Tensor(Y), persistent=False)
    return net


def test_state_dict_round_trip():
    source, target = _with_buffers(), _with_buffers()
    source[0].kept = Tensor(Y)
    assert list(source.state_dict()) == ["0.weight", "0.bias", "0.kept"]
    assert [name for name, _ in source.named_buffers()] == ["0.kept", "0.passing"]
    assert target.load_state_dict(source.state_dict()) == ([], [])
    assert_close((target[0].weight, target.get_buffer("0.kept")), (source[0].weight, Y))
    assert target.load_state_dict({"0.kept": Tensor(X), "z": 1}, strict=False) == (["0.weight", "0.bias"], ["z"])


def test_a_refused_state_dict_changes_nothing():
    net = _with_buffers()
    with pytest.raises(RuntimeError, match=r"Missing.*0\.bias.*'0\.weight' must be a Tensor of shape"):
        net.load_state_dict({"0.kept": Tensor(Y), "0.weight": Tensor(X)})
    assert_close(net[0].kept, X)


def test_to_converts_state_in_place(mode):
    net = _with_buffers()
    net(Tensor(X))
    assert net.to(ms.float64)(Tensor(X, ms.float64)).dtype is net[0].kept.dtype is ms.float64


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda cell: pickle.loads(pickle.dumps(cell))])
def test_copies_keep_settings_and_share_nothing(duplicate):
    net = _with_buffers().to_float(ms.float16)
    net.set_inputs(Tensor(shape=[None, 3], dtype=ms.float32))
    twin = duplicate(net)
    assert_close(twin(Tensor(X)), net(Tensor(X)).asnumpy())
    twin[0].weight.set_data(0.0)
    assert net[0].weight.asnumpy().any()


def test_flags_and_phase():
    net = nn.SequentialCell(nn.ReLU()).add_flags_recursive(step=2).set_train(False)
    assert (net[0].step, net.get_flags(), net.phase, net.cls_name) == (2, {"step": 2}, "predict", "SequentialCell")


def test_containers_name_parameters_by_position():
    owner = nn.Cell()
    owner.layers = nn.CellList()
    first, second = nn.Dense(1, 1, has_bias=False), nn.Dense(1, 1, has_bias=False)
    owner.layers.append(first)
    owner.layers.insert(0, second)
    assert list(owner.layers[1:]) == [first]
    assert (second.weight.name, first.weight.name) == ("layers.0.weight", "layers.1.weight")
    del owner.layers[0]
    assert names(owner) == ["layers.0.weight"]
    with pytest.raises(IndexError, match="index must be in"):
        owner.layers[1]


def test_keyed_containers(mode):
    net = nn.SequentialCell({"scale": nn.Dense(3, 1, "ones", has_bias=False), "clip": nn.ReLU()})
    assert names(net) == ["scale.weight"]
    assert_close(net(Tensor(X)), X.sum(1, keepdims=True).clip(0))
    table = nn.CellDict({"a": nn.ReLU(), "b": net})
    assert (table.pop("b"), list(table), "a" in table) == (net, ["a"], True)
    with pytest.raises(TypeError, match="must be of type Cell"):
        table["c"] = 1


def test_subclasses_of_layers_can_call_the_operators_that_mindspore_gives_them():
    x, conv = ms.Tensor(noise(2, 3, 5, 5)), nn.Conv2d(3, 4, 3, 2, has_bias=True)
    assert_close(conv.bias_add(conv.conv2d(x, conv.weight), conv.bias), conv(x).asnumpy())
    norm = nn.LayerNorm((5,))
    assert_close(norm.layer_norm(x, norm.gamma, norm.beta)[0], norm(x).asnumpy())
    norm.layer_norm = conv
    assert norm.layer_norm is conv


def test_containers_filled_after_assignment_give_whole_paths():
    owner = nn.Cell()
    owner.first, owner.second, owner.table = nn.CellList(), nn.SequentialCell(), nn.CellDict()
    owner.first.append(nn.SequentialCell())
    layers = [nn.Dense(1, 1, has_bias=False) for _ in range(4)]
    owner.first[0].append(layers[0])
    owner.second.append(layers[1])
    owner.second.insert_child_to_cell("head", layers[2])
    owner.table["key"] = layers[3]
    assert len(owner.second[1:]) == 1
    assert names(owner) == ["first.0.0.weight", "second.0.weight", "second.head.weight", "table.key.weight"]
    assert names(owner) == list(owner.state_dict())


def test_append_keeps_a_cell_whose_key_is_a_number():
    assert len(nn.SequentialCell({"1": nn.ReLU()}).append(nn.Tanh())) == 2


def test_a_backward_hook_in_the_old_style_is_told_of_the_order():
    with pytest.warns(UserWarning, match="takes 'cell_id'"):
        Product().register_backward_hook(lambda cell_id, grad_input, grad_output: None)


def test_scopes():
    net = nn.SequentialCell(nn.SequentialCell(nn.ReLU()))
    net.generate_scope()
    assert net[0][0].get_scope() == "Default/0-SequentialCell/0-ReLU"


def test_a_parameter_is_not_lost_to_an_attribute_of_its_name():
    net = nn.Dense(1, 1)
    with pytest.raises(TypeError, match="the parameter 'weight' takes"):
        net.weight = np.ones((1, 1))
    with pytest.raises(KeyError, match="already has an attribute 'weight'"):
        net.insert_child_to_cell("weight", nn.ReLU())
    net.bias = None
    net.insert_param_to_cell("bias", Parameter([1.0]))
    assert names(net) == ["weight", "bias"]


def test_parameter_names_and_copies():
    source = Parameter(X, " w ")
    twin = source.copy()
    source.set_data(0.0).name = None
    assert (source.name, twin.name) == ("Parameter", "w")
    assert_close(twin, X)
    with pytest.raises(ValueError, match="'name' must be a string"):
        twin.name = 1


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda net: net._cells.pop("1"), 0),
        (lambda net: net._cells.popitem(), 0),
        (lambda net: net._cells.clear(), -1),
        (lambda net: net._cells.move_to_end("0"), 1 / (1 + np.e)),
        (lambda net: net.cell_list.pop(), 0),
        (lambda net: net.cell_list.append(nn.Tanh()), np.tanh(0.5)),
        (lambda net: net.cell_list.__setitem__(0, nn.Identity()), 1 / (1 + np.e)),
    ],
)
def test_a_container_follows_changes_behind_its_back(change, expected):
    net, x = nn.SequentialCell(nn.ReLU(), nn.Sigmoid()), Tensor(-1.0)
    assert [net.compile_and_run(x).item() for _ in range(2)] == [0.5, 0.5]
    change(net)
    assert_close(net.compile_and_run(x), np.float32(expected))
    assert net.cell_list == [*net] == net.cell_list[:1] + net.cell_list[1:]


@pytest.mark.parametrize("name", ["head", "apply", "phase"])
@pytest.mark.parametrize("make", [nn.ReLU, lambda: Parameter(0.0)])
def test_a_member_that_the_class_would_hide_is_refused(name, make):
    class Net(nn.Cell):
        head = None

    with pytest.raises(KeyError, match=f"cannot be named '{name}'"):
        setattr(Net(), name, make())


@pytest.mark.parametrize("kind", [list, ms.ParameterTuple])
def test_a_new_list_of_parameters_replaces_its_namesakes(kind):
    net = nn.Cell()
    for value in (1.0, 2.0):
        net.weights = kind([Parameter(value, "w")])
    assert [weight.item() for weight in net.trainable_params()] == [2]


def test_namesakes_in_lists_are_all_kept(tmp_path):
    net = nn.Cell()
    net.first, net.second = [Parameter(1.0, "w"), Parameter(2.0, "w")], [Parameter(3.0, "w")]
    ms.save_checkpoint(net, tmp_path / "net")
    assert sorted(weight.item() for weight in ms.load_checkpoint(tmp_path / "net.ckpt").values()) == [1, 2, 3]
