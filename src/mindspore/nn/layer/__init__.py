"""Layers."""

from mindspore.nn.layer._similarity import CosineSimilarity as CosineSimilarity

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.nn.layer.activation import (
    CELU, ELU, FastGelu, GELU, GLU, HShrink, HSigmoid, HSwish, Hardtanh, LeakyReLU, LogSigmoid, LogSoftmax, Mish, PReLU,
    RReLU, ReLU, ReLU6, SeLU, SiLU, Sigmoid, SoftShrink, Softmax, Softmax2d, Softmin, Softsign, Tanh, Tanhshrink,
    Threshold, get_activation,
)
from mindspore.nn.layer.basic import (
    BiDense, ClipByNorm, Dense, Flatten, Identity, L1Regularizer, Linear, OneHot, Unflatten, check_dense_input_shape,
)
from mindspore.nn.layer.combined import Conv2dBnAct, DenseBnAct, TimeDistributed
from mindspore.nn.layer.container import CellDict, CellList, SequentialCell
from mindspore.nn.layer.conv import Conv1d, Conv1dTranspose, Conv2d, Conv2dTranspose, Conv3d, Conv3dTranspose
from mindspore.nn.layer.dropout import Dropout, Dropout1d, Dropout2d, Dropout3d
from mindspore.nn.layer.embedding import Embedding, EmbeddingLookup, MultiFieldEmbeddingLookup
from mindspore.nn.layer.fractional import FractionalMaxPool2d, FractionalMaxPool3d, LPPool1d, LPPool2d
from mindspore.nn.layer.graph import GraphCell
from mindspore.nn.layer.image import CentralCrop, ImageGradients, MSSSIM, PSNR, SSIM
from mindspore.nn.layer.linalg import MatDet, MatInverse, MatMul, Norm
from mindspore.nn.layer.normalization import (
    BatchNorm1d, BatchNorm2d, BatchNorm3d, GroupNorm, InstanceNorm1d, InstanceNorm2d, InstanceNorm3d, LRN, LayerNorm,
)
from mindspore.nn.layer.operators import (
    DiGamma, IGamma, LBeta, LGamma, MatrixDiag, MatrixDiagPart, MatrixSetDiag, Moments, Range, ReduceLogSumExp, Roll,
    Tril, Triu,
)
from mindspore.nn.layer.padding import (
    ConstantPad1d, ConstantPad2d, ConstantPad3d, Pad, ReflectionPad1d, ReflectionPad2d, ReflectionPad3d,
    ReplicationPad1d, ReplicationPad2d, ReplicationPad3d, ZeroPad1d, ZeroPad2d, ZeroPad3d,
)
from mindspore.nn.layer.pooling import (
    AdaptiveAvgPool1d, AdaptiveAvgPool2d, AdaptiveAvgPool3d, AdaptiveMaxPool1d, AdaptiveMaxPool2d, AdaptiveMaxPool3d,
    AvgPool1d, AvgPool2d, AvgPool3d, MaxPool1d, MaxPool2d, MaxPool3d, MaxUnpool1d, MaxUnpool2d, MaxUnpool3d,
)
from mindspore.nn.layer.resizing import ChannelShuffle, PixelShuffle, PixelUnshuffle, ResizeBilinear, Unfold, Upsample
from mindspore.nn.layer.rnns import GRU, GRUCell, LSTM, LSTMCell, RNN, RNNCell
from mindspore.nn.layer.sparse import SparseTensorDenseMatmul, SparseToDense
from mindspore.nn.layer.synchronized import GlobalBatchNorm, SyncBatchNorm
from mindspore.nn.layer.tensor_array import TensorArray
from mindspore.nn.layer.transformer import (
    MultiheadAttention, Transformer, TransformerDecoder, TransformerDecoderLayer, TransformerEncoder,
    TransformerEncoderLayer,
)

__all__ = [
    "AdaptiveAvgPool1d", "AdaptiveAvgPool2d", "AdaptiveAvgPool3d", "AdaptiveMaxPool1d", "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3d", "AvgPool1d", "AvgPool2d", "AvgPool3d", "BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "BiDense",
    "CELU", "CellDict", "CellList", "CentralCrop", "ChannelShuffle", "ClipByNorm", "ConstantPad1d", "ConstantPad2d",
    "ConstantPad3d", "Conv1d", "Conv1dTranspose", "Conv2d", "Conv2dBnAct", "Conv2dTranspose", "Conv3d",
    "Conv3dTranspose", "Dense", "DenseBnAct", "DiGamma", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d", "ELU",
    "Embedding", "EmbeddingLookup", "FastGelu", "Flatten", "FractionalMaxPool2d", "FractionalMaxPool3d", "GELU", "GLU",
    "GRU", "GRUCell", "GlobalBatchNorm", "GraphCell", "GroupNorm", "HShrink", "HSigmoid", "HSwish", "Hardtanh",
    "IGamma", "Identity", "ImageGradients", "InstanceNorm1d", "InstanceNorm2d", "InstanceNorm3d", "L1Regularizer",
    "LBeta", "LGamma", "LPPool1d", "LPPool2d", "LRN", "LSTM", "LSTMCell", "LayerNorm", "LeakyReLU", "Linear",
    "LogSigmoid", "LogSoftmax", "MSSSIM", "MatDet", "MatInverse", "MatMul", "MatrixDiag", "MatrixDiagPart",
    "MatrixSetDiag", "MaxPool1d", "MaxPool2d", "MaxPool3d", "MaxUnpool1d", "MaxUnpool2d", "MaxUnpool3d", "Mish",
    "Moments", "MultiFieldEmbeddingLookup", "MultiheadAttention", "Norm", "OneHot", "PReLU", "PSNR", "Pad",
    "PixelShuffle", "PixelUnshuffle", "RNN", "RNNCell", "RReLU", "Range", "ReLU", "ReLU6", "ReduceLogSumExp",
    "ReflectionPad1d", "ReflectionPad2d", "ReflectionPad3d", "ReplicationPad1d", "ReplicationPad2d", "ReplicationPad3d",
    "ResizeBilinear", "Roll", "SSIM", "SeLU", "SequentialCell", "SiLU", "Sigmoid", "SoftShrink", "Softmax", "Softmax2d",
    "Softmin", "Softsign", "SparseTensorDenseMatmul", "SparseToDense", "SyncBatchNorm", "Tanh", "Tanhshrink",
    "TensorArray", "Threshold", "TimeDistributed", "Transformer", "TransformerDecoder", "TransformerDecoderLayer",
    "TransformerEncoder", "TransformerEncoderLayer", "Tril", "Triu", "Unflatten", "Unfold", "Upsample", "ZeroPad1d",
    "ZeroPad2d", "ZeroPad3d", "check_dense_input_shape", "get_activation",
]
