"""The same layers in each framework, with the same weights, so that a model is written once."""

from __future__ import annotations

import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Layer = Callable[..., Any]
LEARNING_RATE, MOMENTUM = 1e-3, 0.9


class Kit:
    """Collects the layers of one model."""

    def __init__(self) -> None:
        self.layers: list[Any] = []
        self._random = np.random.default_rng(0)

    def _keep(self, layer: Any, fan_in: int = 0) -> Any:
        for parameter in self._weights(layer) if fan_in else ():
            values = self._random.uniform(-1, 1, tuple(parameter.shape)) * math.sqrt(3 / fan_in)
            self._set(parameter, values.astype(np.float32))
        self.layers.append(layer)
        return layer

    def _weights(self, layer: Any) -> Sequence[Any]:
        raise NotImplementedError

    def _set(self, parameter: Any, values: np.ndarray) -> None:
        raise NotImplementedError


class MindSporeKit(Kit):
    """Serves both Sporeling and MindSpore itself."""

    def __init__(self) -> None:
        super().__init__()
        self.ms = importlib.import_module("mindspore")
        self.nn, self.ops = self.ms.nn, self.ms.ops
        self.tensor, self.relu, self.relu6, self.gelu = self.ms.Tensor, self.ops.relu, self.ops.relu6, self.ops.gelu
        self.concat, self.softmax, self.permute = self.ops.concat, self.ops.softmax, self.ops.transpose

    def _weights(self, layer: Any) -> Sequence[Any]:
        # A recurrent layer's names end in the number of its level, by which PyTorch lists them.
        return sorted(layer.trainable_params(), key=lambda parameter: parameter.name.partition("_l")[2])

    def _set(self, parameter: Any, values: np.ndarray) -> None:
        parameter.set_data(self.ms.Tensor(values))

    def conv(
        self, rank: int, a: int, b: int, size: int, stride: int = 1, pad: int = 0, groups: int = 1, bias: bool = False
    ) -> Layer:
        layer = getattr(self.nn, f"Conv{rank}d")(a, b, size, stride, "pad", pad, group=groups, has_bias=bias)
        return self._keep(layer, a // groups * size**rank)

    def up(self, a: int, b: int) -> Layer:
        return self._keep(self.nn.Conv3dTranspose(a, b, 2, 2, has_bias=True), a)

    def dense(self, a: int, b: int) -> Layer:
        return self._keep(self.nn.Dense(a, b), a)

    def embedding(self, count: int, width: int) -> Layer:
        return self._keep(self.nn.Embedding(count, width), 1)

    def lstm(self, a: int, b: int, layers: int) -> Layer:
        return self._keep(self.nn.LSTM(a, b, layers, batch_first=True), b)

    def batch_norm(self, rank: int, channels: int) -> Layer:
        return self._keep(getattr(self.nn, f"BatchNorm{rank}d")(channels))

    def layer_norm(self, width: int) -> Layer:
        return self._keep(self.nn.LayerNorm((width,), epsilon=1e-5))

    def max_pool(self, rank: int, size: int, stride: int, pad: int = 0) -> Layer:
        return self._keep(getattr(self.nn, f"MaxPool{rank}d")(size, stride, "pad" if pad else "valid", pad))

    def network(self, forward: Layer) -> Any:
        class Network(self.nn.Cell):
            def construct(self, x: Any) -> Any:
                return forward(x)

        net = Network()
        net.layers = self.nn.CellList(self.layers)
        return net

    def inference(self, forward: Layer, x: np.ndarray) -> Callable[[], np.ndarray]:
        net, given = self.network(forward).set_train(False), self.tensor(x)
        return lambda: net(given).asnumpy()

    def training(self, forward: Layer, x: np.ndarray, labels: np.ndarray) -> Callable[[], np.ndarray]:
        net, given = self.network(forward), (self.tensor(x), self.tensor(labels.astype(np.int32)))
        optimizer = self.nn.Momentum(net.trainable_params(), LEARNING_RATE, MOMENTUM)
        step = self.nn.TrainOneStepCell(self.nn.WithLossCell(net, self.nn.CrossEntropyLoss()), optimizer).set_train()
        return lambda: step(*given).asnumpy()


class TorchKit(Kit):
    """PyTorch: "eager", "compile" with channels-last tensors, or for inference exported to "onnxruntime"."""

    def __init__(self, backend: str, device: str = "cpu") -> None:
        super().__init__()
        self.torch, self.backend = importlib.import_module("torch"), backend
        self.nn, self.functional = self.torch.nn, self.torch.nn.functional
        self.device, self.relu, self.relu6 = device, self.torch.relu, self.functional.relu6
        self.gelu, self.concat, self.softmax = self.functional.gelu, self.torch.cat, self.torch.softmax
        self.permute = self.torch.permute

    def tensor(self, array: np.ndarray) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def _weights(self, layer: Any) -> Sequence[Any]:
        return list(layer.parameters())

    def _set(self, parameter: Any, values: np.ndarray) -> None:
        parameter.data.copy_(self.tensor(values))

    def conv(
        self, rank: int, a: int, b: int, size: int, stride: int = 1, pad: int = 0, groups: int = 1, bias: bool = False
    ) -> Layer:
        layer = getattr(self.nn, f"Conv{rank}d")(a, b, size, stride, pad, groups=groups, bias=bias)
        return self._keep(layer, a // groups * size**rank)

    def up(self, a: int, b: int) -> Layer:
        return self._keep(self.nn.ConvTranspose3d(a, b, 2, 2), a)

    def dense(self, a: int, b: int) -> Layer:
        return self._keep(self.nn.Linear(a, b), a)

    def embedding(self, count: int, width: int) -> Layer:
        return self._keep(self.nn.Embedding(count, width), 1)

    def lstm(self, a: int, b: int, layers: int) -> Layer:
        return self._keep(self.nn.LSTM(a, b, layers, batch_first=True), b)

    def batch_norm(self, rank: int, channels: int) -> Layer:
        return self._keep(getattr(self.nn, f"BatchNorm{rank}d")(channels))

    def layer_norm(self, width: int) -> Layer:
        return self._keep(self.nn.LayerNorm(width))

    def max_pool(self, rank: int, size: int, stride: int, pad: int = 0) -> Layer:
        return self._keep(getattr(self.nn, f"MaxPool{rank}d")(size, stride, pad))

    def network(self, forward: Layer) -> Any:
        net = self.nn.ModuleList(self.layers).to(self.device)
        net.forward = forward
        return net

    def _arranged(self, net: Any, x: np.ndarray) -> Any:
        if self.backend != "compile" or x.ndim < 4:
            return self.tensor(x)
        layout = self.torch.channels_last if x.ndim == 4 else self.torch.channels_last_3d
        net.to(memory_format=layout)
        return self.tensor(x).contiguous(memory_format=layout)

    def function(self, forward: Layer, inputs: Sequence[Any]) -> Callable[[], np.ndarray]:
        """Return a call of `forward` with no gradients."""
        net = self.network(forward).eval()
        if self.backend == "onnxruntime":
            return self._exported(net, inputs)
        self.torch.compiler.reset()  # After eight signatures of one function, it would run uncompiled.
        run = self.torch.no_grad()(self.torch.compile(forward, dynamic=False) if self.backend == "compile" else forward)
        return lambda: run(*inputs).contiguous().numpy()

    def _exported(self, net: Any, inputs: Sequence[Any]) -> Callable[[], np.ndarray]:
        import io

        import onnxruntime

        file, names = io.BytesIO(), [f"input{position}" for position in range(len(inputs))]
        self.torch.onnx.export(net, tuple(inputs), file, input_names=names, dynamo=False)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.torch.get_num_threads()
        session = onnxruntime.InferenceSession(file.getvalue(), options)
        feed = {given.name: inputs[names.index(given.name)].numpy() for given in session.get_inputs()}
        return lambda: session.run(None, feed)[0]

    def inference(self, forward: Layer, x: np.ndarray) -> Callable[[], np.ndarray]:
        return self.function(forward, [self._arranged(self.network(forward), x)])

    def training(self, forward: Layer, x: np.ndarray, labels: np.ndarray) -> Callable[[], np.ndarray]:
        if self.backend == "onnxruntime":
            raise NotImplementedError("ONNX Runtime does not train")
        net = self.network(forward).train()
        given = self._arranged(net, x), self.tensor(labels)
        optimizer = self.torch.optim.SGD(net.parameters(), LEARNING_RATE, MOMENTUM, fused=True)

        def loss_of(x: Any, labels: Any) -> Any:
            return self.functional.cross_entropy(forward(x), labels)

        compute = self.torch.compile(loss_of, dynamic=False) if self.backend == "compile" else loss_of

        def step() -> np.ndarray:
            optimizer.zero_grad()
            loss = compute(*given)
            loss.backward()
            optimizer.step()
            return loss.detach().cpu().numpy()

        return step
