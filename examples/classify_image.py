"""Say what an image shows, with a ResNet-18 that was trained on ImageNet (timm/resnet18.a1_in1k)."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps

import mindspore as ms
from mindspore import nn, ops

MODEL = "timm/resnet18.a1_in1k"
LABELS = "microsoft/resnet-50"
"""A model whose configuration names ImageNet's classes."""
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
NORM_NAMES = {"weight": "gamma", "bias": "beta", "running_mean": "moving_mean", "running_var": "moving_variance"}


def conv(inputs: int, outputs: int, size: int, stride: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, stride, "pad", size // 2)


class Block(nn.Cell):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = conv(inputs, outputs, 3, stride), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = conv(outputs, outputs, 3, 1), nn.BatchNorm2d(outputs)
        shortcut = [conv(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)] if stride > 1 else [nn.Identity()]
        self.downsample = nn.SequentialCell(shortcut)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        return ops.relu(self.downsample(x) + self.bn2(self.conv2(ops.relu(self.bn1(self.conv1(x))))))


class ResNet18(nn.Cell):
    def __init__(self, width: int = 64, classes: int = 1000) -> None:
        super().__init__()
        self.conv1, self.bn1, self.pool = conv(3, width, 7, 2), nn.BatchNorm2d(width), nn.MaxPool2d(3, 2, "pad", 1)
        self.layer1, self.layer2, self.layer3, self.layer4 = [
            nn.SequentialCell(Block(width * max(n // 2, 1), width * n), Block(width * n, width * n))
            for n in (1, 2, 4, 8)
        ]
        self.fc = nn.Dense(8 * width, classes)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        x = self.pool(ops.relu(self.bn1(self.conv1(x))))
        return self.fc(self.layer4(self.layer3(self.layer2(self.layer1(x)))).mean((2, 3)))


def pretrained(path: str) -> ResNet18:
    """Build the network from weights that have PyTorch's names."""
    saved, weights = ms.load_checkpoint(path, format="safetensors"), {}
    for key, value in saved.items():
        layer, _, name = key.rpartition(".")
        weights[f"{layer}.{NORM_NAMES.get(name, name)}" if f"{layer}.running_mean" in saved else key] = value
    net = ResNet18(len(weights["conv1.weight"]), len(weights["fc.weight"]))
    ms.load_param_into_net(net, weights, strict_load=True)
    return net


def prepared(path: Path) -> ms.Tensor:
    """Return the upright centre of an image as a normalised batch of one."""
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    centre = ImageOps.fit(image, (224, 224), Image.Resampling.BICUBIC, bleed=0.025)
    return ms.Tensor(((np.asarray(centre, np.float32) / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("--weights", metavar="FILE", help=f"a .safetensors file (default: download {MODEL})")
    parser.add_argument("--labels", metavar="FILE", help=f"JSON with 'id2label' (default: download that of {LABELS})")
    options = parser.parse_args()
    try:
        image = prepared(options.image)
    except OSError as error:
        parser.error(str(error))
    ms.set_context(mode=ms.GRAPH_MODE)
    net = pretrained(options.weights or hf_hub_download(MODEL, "model.safetensors"))
    labels = json.loads(Path(options.labels or hf_hub_download(LABELS, "config.json")).read_bytes())["id2label"]
    shares = ops.softmax(net(image))[0].asnumpy()
    for index in np.argsort(-shares)[:5]:
        print(f"{shares[index]:6.1%}  {labels[str(index)]}")


if __name__ == "__main__":
    main()
