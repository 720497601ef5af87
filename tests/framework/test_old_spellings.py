"""Names and keywords of other releases than 2.10.0, and its rarer ones."""

import numpy as np
import pytest
from PIL import Image

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Parameter, Tensor, mint, nn, ops
from mindspore.dataset.transforms.vision import py_transforms
from mindspore.ops import composite
from mindspore.ops.operations import _grad_ops, _inner_ops
from tests.harness import Refusal, RefusalTable, assert_close, noise

X, Y, IMAGE = noise(2, 3), noise(2, 3, seed=1), noise(1, 2, 4, 4)


def test_no_grad_is_at_the_top():
    def square_of_a_constant(x):
        with ms._no_grad():
            constant = x * 1
        return constant * x

    assert_close(ms.grad(square_of_a_constant)(Tensor(X)), X)


def test_a_gradient_operator_may_have_a_name(mode):
    def product(x, y):
        return x * y

    named = (
        ops.GradOperation("g", get_all=True),
        ops.GradOperation("g", True),
        ops.GradOperation(name="g", get_all=True),
    )
    for operator in (*named, composite.grad_all):
        assert_close(operator(product)(Tensor(X), Tensor(Y)), [Y, X])
    assert_close(composite.grad_all_with_sens(product)(Tensor(X), Tensor(Y), Tensor(X)), [X * Y, X * X])


@pytest.mark.parametrize(("smooth_factor", "num_classes"), [(0.0, 2), (0.2, 3), (0.2, 2)])
def test_cross_entropy_of_the_first_releases(smooth_factor, num_classes, mode):
    loss = nn.SoftmaxCrossEntropyWithLogits(
        is_grad=False, sparse=True, reduction="mean", smooth_factor=smooth_factor, num_classes=num_classes
    )
    shares = np.where(np.eye(3)[[2, 0]], 1 - smooth_factor, smooth_factor / (num_classes - 1))
    logs = X - np.log(np.exp(X).sum(1, keepdims=True))
    assert_close(loss(Tensor(X), Tensor([2, 0])), np.float32(-(shares * logs).sum(1).mean()))


def test_parameters_and_checkpoints(tmp_path):
    weight = Parameter(ms.common.initializer.initializer("ones", (2, 3)).to_tensor(), "w")
    twin = weight.clone(prefix="m", init="zeros")
    weight.set_parameter_data(Tensor(X))
    assert (twin.name, twin.sum().item()) == ("m.w", 0)
    ms.save_checkpoint(parameter_list=[{"name": "w", "data": weight}], ckpoint_file_name=str(tmp_path / "a.ckpt"))
    assert_close(ms.load_checkpoint(ckpoint_file_name=str(tmp_path / "a.ckpt"))["w"], X)


def test_keywords_of_functions_and_layers(mode):
    x, y, image = Tensor(X), Tensor(Y), Tensor(IMAGE)
    assert_close(ops.conv2d(inputs=image, weight=ops.ones((2, 1, 1, 1)), group=2), IMAGE)
    assert_close(ops.avg_pool2d(x=image, kernel_size=1, strides=2), IMAGE[..., ::2, ::2])
    assert_close(mint.nn.MSELoss()(input=x, target=y), np.mean((X - Y) ** 2))
    assert_close(mint.nn.Tanh()(input=x), np.tanh(X))
    assert_close(nn.Identity()(x=x), X)
    assert_close(nn.SmoothL1Loss(sigma=100.0)(x, y), (X - Y) ** 2 / 200)
    assert_close(ops.Mul().set_strategy(((1, 1),) * 2).shard(strategy=None)(x, y), X * Y)
    assert ops.DynamicShape(dtype=9)(Tensor(X, internal=False)).tolist() == [2, 3]
    assert_close(ms.from_dlpack(ms.to_dlpack(tensor=x)), X)
    weight = Parameter([1.0], "w")
    nn.Adagrad([weight], 0.0, 0.5)(grads=(Tensor([2.0]),))
    assert weight.item() == pytest.approx(0.5)


def test_settings_of_the_first_releases_are_remembered():
    ms.set_context(enable_mem_reuse=True, enable_task_sink=True, enable_loop_sink=True, enable_hccl=False)
    assert ms.get_context("enable_mem_reuse") is True


def test_a_pipeline_of_the_first_releases(tmp_path):
    (tmp_path / "cat").mkdir()
    Image.new("RGB", (2, 2), (255, 0, 0)).save(tmp_path / "cat" / "a.png")
    steps = py_transforms.ComposeOp([py_transforms.Decode(), py_transforms.ToTensor()])
    data = ds.ImageFolderDatasetV2(tmp_path).map(input_columns="image", operations=steps(), columns_order=["image"])
    assert [[image[:, 0, 0].tolist() for image in row] for row in data] == [[[1, 0, 0]]]


def test_not_random_takes_the_keyword_of_either_module():
    assert ds.vision.not_random(func=abs) is ds.transforms.not_random(function=abs) is abs


def test_sogou_news_has_its_own_order_of_arguments(tmp_path):
    (tmp_path / "train.csv").write_text("1,a,b\n2,c,d\n")
    rows = ds.SogouNewsDataset(tmp_path, "train", None, False, 1, 0).create_tuple_iterator(output_numpy=True)
    assert [str(row[1]) for row in rows] == ["a", "c"]


class TestRefusals(RefusalTable):
    refusals = (
        Refusal(
            "is-grad", lambda: nn.SoftmaxCrossEntropyWithLogits(True, is_grad=True), NotImplementedError, "is_grad"
        ),
        Refusal(
            "smoothed-label",
            lambda: nn.SoftmaxCrossEntropyWithLogits(True, smooth_factor=0.1)(Tensor(X), Tensor([0, 3])),
            IndexError,
            "3",
        ),
        Refusal("dense", lambda: nn.Dense(3, 2)(Tensor(np.ones((1, 3)))), TypeError, r"data, mindspore.float32\)"),
        Refusal(
            "function", lambda: ops.normal_(None), TypeError, "'normal_', 'input' must be a Tensor, but got NoneType"
        ),
        Refusal("class", lambda: ops.SplitV([1], 0, 1)(1.5), TypeError, "'SplitV', 'input_x' must be a Tensor"),
        Refusal("layer", lambda: nn.LBeta()(Tensor(X), 1.5), TypeError, "'LBeta', 'y' must be a Tensor"),
        Refusal("gradient", lambda: _grad_ops.ReluGradV2()(Tensor(X), None), TypeError, "'mask' must be a Tensor"),
        Refusal("sparse", lambda: ops.coo_tensor_get_values(1.5), TypeError, "'x' must be a COOTensor"),
        Refusal("method", lambda: Tensor(X).type_as(1.5), TypeError, "'other' must be a Tensor"),
        Refusal("sequence", lambda: _inner_ops.SequenceIndex()(1.5, 1), TypeError, "'sequence'"),
    )
