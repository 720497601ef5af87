"""Small networks of the kinds that are exported, each with a function from a batch size to its input."""

import numpy as np

import mindspore as ms
from mindspore import Tensor, nn, ops
from tests.harness import noise


class ResNet(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.SequentialCell(nn.Conv2d(3, 4, 3, 2), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(3, 2, "same"))
        self.stem[1].moving_variance.set_data(Tensor(noise(4, low=1, high=2)))
        self.block = nn.SequentialCell(nn.Conv2d(4, 4, 3, dilation=2, group=2), nn.AvgPool2d(2, 1, "same"))
        self.head = nn.SequentialCell(nn.AdaptiveAvgPool2d(3), nn.Flatten(), nn.Dropout(p=0.5), nn.Dense(36, 5))

    def construct(self, x):
        x = self.stem(x)
        return self.head(ops.relu(x + self.block(x)))


class UNet(nn.Cell):
    def __init__(self):
        super().__init__()
        self.down = nn.SequentialCell(nn.Conv2d(1, 2, 3), nn.LeakyReLU(), nn.MaxPool2d(2, 2))
        self.up = nn.Conv2dTranspose(2, 3, 3, 2, has_bias=True)
        self.out = nn.Conv2d(6, 2, 1)

    def construct(self, x):
        low = self.down(x)
        scores = self.out(ops.concat([x, self.up(low), ops.interpolate(low, size=(6, 6), mode="bilinear")], 1))
        return ops.sigmoid(scores), scores.argmax(1)


class Volume(nn.Cell):
    def __init__(self):
        super().__init__()
        self.body = nn.SequentialCell(nn.Conv3d(1, 2, 3), nn.MaxPool3d(2, 2))
        self.line = nn.Conv1d(2, 3, 2)

    def construct(self, x):
        return self.line(self.body(x).reshape(x.shape[0], 2, -1))


class Language(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(9, 4, embedding_table="xavier_uniform")
        self.encoder = nn.TransformerEncoderLayer(4, 2, 8, activation="gelu", batch_first=True)

    def construct(self, tokens):
        mask = Tensor(np.triu(np.ones((5, 5), bool), 1))
        return ops.log_softmax(self.encoder(self.embed(tokens), mask, tokens == 0))


class Recurrent(nn.Cell):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 2, batch_first=True, bidirectional=True)

    def construct(self, x):
        return self.lstm(x)[0][:, -1]


class Assorted(nn.Cell):
    def construct(self, x):
        y = x * 1
        y[:, ::2] = ops.expm1(x[:, 1::2])
        whole = (x * 5).astype(ms.int32)
        return (
            ops.pad(y[:, ::-1], (1, 2), value=3.0),
            ops.log1p(x.abs()) + ops.trunc(x) + x % 0.7 + ops.atan(x),
            whole // 3 + whole % 3,
            (x != 0).all(1),
            ops.gather_elements(x, 1, whole % 4),
            x.mean(0) + ops.ones((x.shape[0], 1)),
        )


NETWORKS = {
    ResNet: lambda n: noise(n, 3, 15, 16),
    UNet: lambda n: noise(n, 1, 6, 6),
    Volume: lambda n: noise(n, 1, 4, 4, 4),
    Language: lambda n: noise(n, 5, dtype=np.int32, low=1, high=9) * (np.arange(5) < 4),
    Recurrent: lambda n: noise(n, 4, 3),
    Assorted: lambda n: noise(n, 4),
}
