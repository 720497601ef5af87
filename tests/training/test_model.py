import io
import os
import signal

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, dataset as ds, nn, ops, train
from mindspore.train.callback._monitors import ProgressBar
from tests.harness import assert_close, noise

X, Y, W = noise(6, 3), noise(6, 2), noise(2, 3)


def data(x=X):
    return ds.NumpySlicesDataset((x, Y), shuffle=False).batch(2)


def make(rate=0.1, **settings):
    net = nn.Dense(3, 2, Tensor(W), has_bias=False)
    return net, train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), rate), {"mae", "loss"}, **settings)


def descended(steps):
    weight = W
    for step in range(steps):
        x, y = X[step % 3 * 2 :][:2], Y[step % 3 * 2 :][:2]
        weight = weight - 0.1 * (x @ weight.T - y).T @ x / 2
    return weight


class Log(train.Callback):
    def __init__(self):
        self.events = []

    def step_end(self, run_context):
        params = run_context.original_args()
        self.events.append((params.mode, params.cur_epoch_num, params.cur_step_num, params.network.training))


def test_train_eval_and_predict(mode):
    net, model = make()
    model.train(2, data())
    errors = X @ descended(6).T - Y
    assert_close([net.weight, model.predict(Tensor(X))], [descended(6), errors + Y])
    assert model.eval(data()) == pytest.approx({"loss": np.mean(errors**2), "mae": np.abs(errors).sum() / 6}, 1e-5)


def test_sink_size_makes_epochs_that_run_on_through_the_data():
    (net, model), log = make(), Log()
    model.train(2, data(), log, dataset_sink_mode=True, sink_size=2)
    assert_close(net.weight, descended(4))
    assert [event[1:3] for event in log.events] == [(1, 1), (1, 2), (2, 3), (2, 4)]


def test_data_sink():
    net, model = make()
    step = ms.data_sink(model.train_network, data(), 2)
    step(), step()
    assert_close(net.weight, descended(4))


def test_fit_evaluates_when_due_and_goes_back_to_training():
    (_, model), log, history = make(), Log(), train.History()
    model.fit(4, data(), data(), [2, 3], [log, history], initial_epoch=1)
    assert log.events == [("train", 2 + step // 3, step + 1, True) for step in range(9)]
    assert (history.epoch["epoch"], len(history.history["mae"])) == ([2, 3, 4], 2)


def test_training_mode_returns_after_a_callback_evaluates():
    (_, model), seen = make(), []
    model.train_network.register_forward_hook(lambda cell, *_: seen.append(model.predict_network.training))
    model.train(1, data(), train.LambdaCallback(on_train_step_end=lambda _: model.eval(data())))
    assert seen == [True] * 3


def test_monitors_print_plain_lines(capsys):
    make()[1].train(1, data(), [train.LossMonitor(2), train.TimeMonitor()])
    printed = capsys.readouterr()
    loss, time = printed.out.splitlines()
    assert float(loss.removeprefix("epoch: 1 step: 2, loss is ")) == pytest.approx(
        np.mean((X[2:4] @ descended(1).T - Y[2:4]) ** 2), 1e-5
    )
    assert time.startswith("Train epoch time: ") and not printed.err


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(ProgressBar, "_DELAY", 0)
    make()[1].train(2, data())
    assert all(part in terminal.getvalue() for part in ("Epoch 1/2", "1/6", "loss="))


def test_bad_runs_are_refused():
    with pytest.raises(ValueError, match="loss is nan"):
        make()[1].train(1, data(X * np.nan), train.LossMonitor())
    with pytest.raises(ValueError, match="no batches"):
        make()[1].train(1, data().batch(9, drop_remainder=True))
    with pytest.raises(ValueError, match="two columns"):
        make()[1].train(1, ds.NumpySlicesDataset(X))
    with pytest.raises(TypeError, match="callbacks"):
        make()[1].train(1, data(), [train.LossMonitor])


@pytest.mark.parametrize("async_save", [False, True])
def test_checkpoints_are_pruned_and_leave_earlier_runs_alone(tmp_path, async_save):
    config = train.CheckpointConfig(
        2, keep_checkpoint_max=2, async_save=async_save, append_info=["epoch_num", {"step_num": 10}]
    )
    for _ in range(2):
        make()[1].train(3, data(), saver := train.ModelCheckpoint("net", str(tmp_path), config))
    assert sorted(os.listdir(tmp_path)) == ["net-3_2.ckpt", "net-3_3.ckpt", "net_1-3_2.ckpt", "net_1-3_3.ckpt"]
    saved = ms.load_checkpoint(saver.latest_ckpt_file_name)
    assert_close(saved["weight"], descended(9))
    assert [int(saved[name]) for name in ("epoch_num", "step_num", "global_step")] == [3, 19, 9]


def saved_steps(folder):
    return {path.stem: int(ms.load_checkpoint(path)["global_step"]) for path in folder.rglob("*.ckpt")}


@pytest.mark.parametrize("async_save", [False, True])
@pytest.mark.parametrize(
    ("second", "options", "expected"),
    [
        (0, {"epoch": 1}, {"net-1_2": 2, "net-1_3": 3, "net_1-1_2": 5, "net_1-1_3": 6}),
        (1, {"epoch": 1}, {"net-1_2": 2, "net-1_3": 3, "net_1-1_2": 5, "net_1-1_3": 6}),
        (0, {"epoch": 2, "initial_epoch": 1}, {"net-2_2": 5, "net-2_3": 6}),
    ],
    ids=["again", "made beforehand", "resumed"],
)
def test_a_second_run_keeps_the_checkpoints_of_the_first(tmp_path, async_save, second, options, expected):
    config, model = train.CheckpointConfig(keep_checkpoint_max=2, async_save=async_save), make()[1]
    savers = [train.ModelCheckpoint("net", tmp_path, config) for _ in range(2)]
    model.train(1, data(), savers[0])
    model.train(train_dataset=data(), callbacks=savers[second], **options)
    assert saved_steps(tmp_path) == expected
    assert_close(ms.load_checkpoint(savers[second].latest_ckpt_file_name)["weight"], descended(6))


def test_an_evaluation_saves_no_checkpoint(tmp_path):
    net, _ = make()
    model = train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), {"mae"})
    model.train(2, data(), saver := train.ModelCheckpoint("net", tmp_path, train.CheckpointConfig(3)))
    model.eval(data(), saver)
    assert saved_steps(tmp_path) == {"net-1_3": 3, "net-2_3": 6}


def test_checkpoints_that_functions_place_and_name(tmp_path):
    config, model = train.CheckpointConfig(3, keep_checkpoint_max=1), make()[1]
    for _ in range(2):
        placed = train.ModelCheckpoint("net", lambda run: str(tmp_path / str(run.cur_epoch_num)), config)
        model.train(2, data(), placed)
    model.train(2, data(), train.ModelCheckpoint(lambda run: f"e{run.cur_epoch_num}", tmp_path, config))
    assert saved_steps(tmp_path) == {"net-1_3": 3, "net-2_3": 6, "net_1-1_3": 9, "net_1-2_3": 12, "e1": 15, "e2": 18}


def test_a_failed_run_is_saved_and_restored(tmp_path):
    def fail(run):
        if run.original_args().cur_step_num == 5:
            raise KeyboardInterrupt

    backup = train.BackupAndRestore(tmp_path)
    saver = train.ModelCheckpoint("net", tmp_path, train.CheckpointConfig(99, exception_save=True))
    with pytest.raises(KeyboardInterrupt):
        make()[1].train(2, data(), [backup, saver, train.LambdaCallback(on_train_step_end=fail)])
    net, model = make()
    model.train(2, data(), backup, initial_epoch=1)
    assert_close(net.weight, descended(6))
    assert os.listdir(tmp_path) == ["net-2_2_breakpoint.ckpt"]


def test_a_signal_stops_and_saves(tmp_path):
    sender = train.LambdaCallback(on_train_step_begin=lambda _: signal.raise_signal(signal.SIGTERM))
    before = signal.getsignal(signal.SIGTERM)
    make()[1].train(2, data(), [sender, train.OnRequestExit(save_mindir=False, directory=tmp_path)])
    assert_close(ms.load_checkpoint(str(tmp_path / "Net_train.ckpt"))["weight"], descended(1))
    assert signal.getsignal(signal.SIGTERM) is before


def test_early_stopping_restores_the_best_weights():
    (net, model), stopper = make(), train.EarlyStopping("mae", 9, patience=2, restore_best_weights=True)
    model.fit(9, data(), data(), callbacks=stopper)
    assert stopper.stopped_epoch == 3
    assert_close(net.weight, descended(3))


def test_the_monitor_named_loss_is_the_training_loss_beside_a_metric_of_that_name():
    (_, model), stopper, history = make(), train.EarlyStopping("loss"), train.History()
    model.fit(1, data(), data(), callbacks=[stopper, history])
    assert [stopper.best] == history.history["net_output"] != history.history["loss"]


def test_callbacks_change_the_rate(mode):
    _, model = make()
    model.fit(4, data(), data(), callbacks=train.ReduceLROnPlateau(factor=0.5, patience=1, min_delta=9, min_lr=0.02))
    assert float(model.train_network.optimizer.learning_rate) == pytest.approx(0.02)
    model.train(1, data(), train.LearningRateScheduler(lambda rate, step: rate * step))
    assert float(model.train_network.optimizer.learning_rate) == pytest.approx(0.12)


def test_level_o2_finds_a_loss_scale_that_fits():
    net, model = make(amp_level="O2")
    model.train(5, data())
    assert float(model.train_network.scale_sense) == model._loss_scale_manager.get_loss_scale() < 2**17
    assert np.isfinite(net.weight.asnumpy()).all() and not np.array_equal(net.weight.asnumpy(), W)


def read_events(folder):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    return EventAccumulator(str(folder)).Reload()


def test_summary_operators_reach_tensorboard_from_compiled_code(tmp_path, mode):
    class Net(nn.Cell):
        def construct(self, x):
            ops.ScalarSummary()("total", x.sum())
            ops.HistogramSummary()("values", x)
            ops.ImageSummary()("picture", x.reshape(1, 1, 6, 3))
            ops.TensorSummary()("whole", x)
            return x

    net = Net()
    with ms.SummaryRecord(tmp_path, export_options={"tensor_format": "npy"}) as record:
        for step in (1, 2):
            ms.grad(net)(Tensor(X * step))
            record.record(step)
        record.record(3)
    events = read_events(tmp_path)
    assert [event.value for event in events.Scalars("total")] == pytest.approx([X.sum(), 2 * X.sum()], 1e-5)
    assert (events.Histograms("values")[0].histogram_value.num, events.Images("picture")[0].height) == (18, 6)
    assert_close(np.load(tmp_path / "tensor" / "whole_2.npy"), 2 * X)


@pytest.mark.parametrize(
    ("values", "filled"),
    [([0, 0.5, 29.5, 30], [2, 2]), ([1e20] * 3, [3]), ([1, 1 + 1e-15], [1, 1]), ([-1e308, 1e308, np.nan], [1, 1])],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning:tensorboard.plugins.distribution.compressor")
def test_histograms_of_any_spread(tmp_path, values, filled):
    with ms.SummaryRecord(tmp_path) as record:
        record.add_value("histogram", "values", Tensor(np.array(values, np.float64)))
        record.record(1)
    assert [count for count in read_events(tmp_path).Histograms("values")[0].histogram_value.bucket if count] == filled


def test_summary_collector(tmp_path):
    make()[1].fit(2, data(), data(), callbacks=ms.SummaryCollector(tmp_path, 3, custom_lineage_data={"note": "<b>"}))
    events = read_events(tmp_path)
    assert [[event.step for event in events.Scalars(tag)] for tag in ("loss/auto", "eval/mae")] == [[1, 3, 6], [3, 6]]
    assert events.Tags()["histograms"] == ["weight/auto"] and "custom_lineage_data" in events.Tags()["tensors"]
