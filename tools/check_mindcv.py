"""Check that the models of `mindcv`, which must be importable, run here unchanged.

`step` builds the smallest model of each family and takes a training step. `record DIR`, run under MindSpore itself,
saves weights and logits of small models; `compare DIR` loads those weights here and compares the logits.
"""

import argparse
import sys
import traceback
from pathlib import Path

import mindcv
import numpy as np

import mindspore as ms
from mindspore import nn

SMALLEST = """
BiT_resnet50 cait_xxs24_224 cmt_tiny:160 coat_lite_tiny convit_tiny convnext_tiny crossvit_9 densenet121 dpn92
edgenext_xx_small:256 efficientnet_b0 ghostnet_050 googlenet halonet_50t:256 hrnet_w32 inception_v3:299
inception_v4:299 mae_b_16_224_finetune mixnet_s mlp_mixer_s_p32 mnasnet_050 mobilenet_v1_025 mobilenet_v2_035_224
mobilenet_v3_small_075 mobilevit_xx_small:256 nasnet_a_4x1056 pit_ti pnasnet poolformer_s12 pvt_tiny pvt_v2_b0
regnet_x_200mf repmlp_t224 repvgg_a0 res2net50 resnest14 resnet18 resnetv2_50 rexnet_09 seresnet18 shufflenet_v1_g3_05
shufflenet_v2_x0_5 skresnet18 squeezenet1_1 swin_tiny swinv2_tiny_window8:256 vgg11 visformer_tiny vit_b_32_224
volo_d1 xception:299 xcit_tiny_12_p16_224
"""
"""One model for each module of `mindcv.models`, with its image size where that is not 224."""
COMPARED = """
resnet18 mobilenet_v1_025 mobilenet_v2_035_224 mobilenet_v3_small_075 shufflenet_v2_x0_5 squeezenet1_1 regnet_x_200mf
mnasnet_050 ghostnet_050 seresnet18 pvt_v2_b0 pit_ti
"""
TOLERANCE = 1e-4


def images(size: int) -> ms.Tensor:
    return ms.Tensor(np.random.default_rng(0).standard_normal((2, 3, size, size), np.float32))


def step(net: nn.Cell, size: int, stem: Path) -> str:
    weights, criterion = net.set_train().trainable_params(), mindcv.create_loss("CE")
    before = weights[0].asnumpy().copy()
    trainer = nn.TrainOneStepCell(nn.WithLossCell(net, criterion), nn.Momentum(weights, 0.1, 0.9))
    loss = float(trainer(images(size), ms.Tensor([0, 1], ms.int32)))
    if not np.isfinite(loss) or not all(np.isfinite(weight.asnumpy()).all() for weight in weights):
        raise ValueError(f"the loss is {loss}, or a weight is not finite")
    return f"loss {loss:.3f}, first weight moved {np.abs(weights[0].asnumpy() - before).max():.1e}"


def record(net: nn.Cell, size: int, stem: Path) -> str:
    # With fresh statistics the signal dies out in deep networks, and any logits would agree.
    for _, cell in net.cells_and_names():
        if isinstance(cell, nn.BatchNorm2d):
            cell.bn_train = ms.ops.BatchNorm(is_training=True, epsilon=cell.eps, momentum=1.0)
    net.set_train()(images(size))
    ms.save_checkpoint(net, f"{stem}.ckpt")
    np.save(f"{stem}.npy", net.set_train(False)(images(size)).asnumpy())
    return "recorded"


def compare(net: nn.Cell, size: int, stem: Path) -> str:
    missing, unused = ms.load_param_into_net(net, ms.load_checkpoint(f"{stem}.ckpt"), strict_load=True)
    expected = np.load(f"{stem}.npy")
    error = np.abs(net.set_train(False)(images(size)).asnumpy() - expected).max()
    summary = f"logits up to {np.abs(expected).max():.1e} differ by {error:.1e}"
    if missing or unused or not error <= TOLERANCE:
        raise ValueError(f"{summary}; missing {missing}; unused {unused}")
    return summary


def main() -> None:
    actions = {"step": step, "record": record, "compare": compare}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR")
    parser.add_argument("--models", nargs="+", metavar="NAME[:SIZE]", help="instead of the default list")
    options, failures = parser.parse_args(), 0
    for entry in options.models or (SMALLEST if options.action == "step" else COMPARED).split():
        name, _, size = entry.partition(":")
        try:
            net = mindcv.create_model(name, num_classes=10)
            print(name, actions[options.action](net, int(size or 224), options.folder / name), flush=True)
        except Exception as error:
            frames = [f"{Path(at.filename).name}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)]
            print(name, "FAILED", repr(error), *frames[-4:], flush=True)
            failures += 1
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
