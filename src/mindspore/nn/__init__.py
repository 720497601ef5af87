"""Layers, losses, optimizers and training wrappers."""

from typing import TYPE_CHECKING

from mindspore._paths import deferred

if TYPE_CHECKING:  # These load on first use.
    from mindspore.train.metrics import (
        F1 as F1,
        MAE as MAE,
        MSE as MSE,
        ROC as ROC,
        Accuracy as Accuracy,
        BleuScore as BleuScore,
        ConfusionMatrix as ConfusionMatrix,
        ConfusionMatrixMetric as ConfusionMatrixMetric,
        CosineSimilarity as CosineSimilarity,
        Dice as Dice,
        Fbeta as Fbeta,
        HausdorffDistance as HausdorffDistance,
        Loss as Loss,
        MeanSurfaceDistance as MeanSurfaceDistance,
        Metric as Metric,
        OcclusionSensitivity as OcclusionSensitivity,
        Perplexity as Perplexity,
        Precision as Precision,
        Recall as Recall,
        RootMeanSquareDistance as RootMeanSquareDistance,
        Top1CategoricalAccuracy as Top1CategoricalAccuracy,
        Top5CategoricalAccuracy as Top5CategoricalAccuracy,
        TopKCategoricalAccuracy as TopKCategoricalAccuracy,
        auc as auc,
        get_metric_fn as get_metric_fn,
        names as names,
        rearrange_inputs as rearrange_inputs,
    )

__getattr__ = deferred(__name__, {}, "mindspore.train.metrics", "mindspore._extended")

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.nn.cell import Cell
from mindspore.nn.dynamic_lr import (
    cosine_decay_lr, exponential_decay_lr, inverse_decay_lr, natural_exp_decay_lr, piecewise_constant_lr,
    polynomial_decay_lr, warmup_lr,
)
from mindspore.nn.grad import Jvp, Vjp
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
from mindspore.nn.learning_rate_schedule import (
    CosineDecayLR, ExponentialDecayLR, InverseDecayLR, LearningRateSchedule, NaturalExpDecayLR, PolynomialDecayLR,
    WarmUpLR,
)
from mindspore.nn.loss.likelihoods import CTCLoss, GaussianNLLLoss, KLDivLoss, PoissonNLLLoss, SampledSoftmaxLoss
from mindspore.nn.loss.loss import (
    BCELoss, BCEWithLogitsLoss, CrossEntropyLoss, HuberLoss, L1Loss, LossBase, MAELoss, MSELoss, NLLLoss, RMSELoss,
    SmoothL1Loss, SoftmaxCrossEntropyWithLogits,
)
from mindspore.nn.loss.margins import (
    CosineEmbeddingLoss, HingeEmbeddingLoss, MarginRankingLoss, MultiLabelSoftMarginLoss, MultiMarginLoss,
    MultilabelMarginLoss, SoftMarginLoss, TripletMarginLoss, TripletMarginWithDistanceLoss,
)
from mindspore.nn.loss.segmentation import DiceLoss, FocalLoss, MultiClassDiceLoss
from mindspore.nn.optim.ada_grad import Adagrad
from mindspore.nn.optim.adadelta import Adadelta
from mindspore.nn.optim.adafactor import AdaFactor
from mindspore.nn.optim.adam import Adam, AdamOffload, AdamWeightDecay
from mindspore.nn.optim.adamax import AdaMax
from mindspore.nn.optim.asgd import ASGD
from mindspore.nn.optim.ftrl import FTRL
from mindspore.nn.optim.lamb import Lamb
from mindspore.nn.optim.lars import LARS
from mindspore.nn.optim.lazyadam import LazyAdam
from mindspore.nn.optim.momentum import Momentum
from mindspore.nn.optim.optimizer import Optimizer, opt_init_args_register
from mindspore.nn.optim.proximal_ada_grad import ProximalAdagrad
from mindspore.nn.optim.rmsprop import RMSProp
from mindspore.nn.optim.rprop import Rprop
from mindspore.nn.optim.sgd import SGD
from mindspore.nn.optim.thor import thor
from mindspore.nn.utils import no_init_parameters
from mindspore.nn.wrap.cell_wrapper import (
    ForwardValueAndGrad, GradAccumulationCell, MicroBatchInterleaved, ParameterUpdate, PipelineCell, TrainOneStepCell,
    VirtualDatasetCellTriple, WithEvalCell, WithGradCell, WithLossCell,
)
from mindspore.nn.wrap.grad_reducer import DistributedGradReducer
from mindspore.nn.wrap.loss_scale import (
    DynamicLossScaleUpdateCell, FixedLossScaleUpdateCell, TrainOneStepWithLossScaleCell, grad_scale, shard_grad_scale,
)

__all__ = [
    "ASGD", "AdaFactor", "AdaMax", "Adadelta", "Adagrad", "Adam", "AdamOffload", "AdamWeightDecay", "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2d", "AdaptiveAvgPool3d", "AdaptiveMaxPool1d", "AdaptiveMaxPool2d", "AdaptiveMaxPool3d",
    "AvgPool1d", "AvgPool2d", "AvgPool3d", "BCELoss", "BCEWithLogitsLoss", "BatchNorm1d", "BatchNorm2d", "BatchNorm3d",
    "BiDense", "CELU", "CTCLoss", "Cell", "CellDict", "CellList", "CentralCrop", "ChannelShuffle", "ClipByNorm",
    "ConstantPad1d", "ConstantPad2d", "ConstantPad3d", "Conv1d", "Conv1dTranspose", "Conv2d", "Conv2dBnAct",
    "Conv2dTranspose", "Conv3d", "Conv3dTranspose", "CosineDecayLR", "CosineEmbeddingLoss", "CrossEntropyLoss", "Dense",
    "DenseBnAct", "DiGamma", "DiceLoss", "DistributedGradReducer", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d",
    "DynamicLossScaleUpdateCell", "ELU", "Embedding", "EmbeddingLookup", "ExponentialDecayLR", "FTRL", "FastGelu",
    "FixedLossScaleUpdateCell", "Flatten", "FocalLoss", "ForwardValueAndGrad", "FractionalMaxPool2d",
    "FractionalMaxPool3d", "GELU", "GLU", "GRU", "GRUCell", "GaussianNLLLoss", "GlobalBatchNorm",
    "GradAccumulationCell", "GraphCell", "GroupNorm", "HShrink", "HSigmoid", "HSwish", "Hardtanh", "HingeEmbeddingLoss",
    "HuberLoss", "IGamma", "Identity", "ImageGradients", "InstanceNorm1d", "InstanceNorm2d", "InstanceNorm3d",
    "InverseDecayLR", "Jvp", "KLDivLoss", "L1Loss", "L1Regularizer", "LARS", "LBeta", "LGamma", "LPPool1d", "LPPool2d",
    "LRN", "LSTM", "LSTMCell", "Lamb", "LayerNorm", "LazyAdam", "LeakyReLU", "LearningRateSchedule", "Linear",
    "LogSigmoid", "LogSoftmax", "LossBase", "MAELoss", "MSELoss", "MSSSIM", "MarginRankingLoss", "MatDet", "MatInverse",
    "MatMul", "MatrixDiag", "MatrixDiagPart", "MatrixSetDiag", "MaxPool1d", "MaxPool2d", "MaxPool3d", "MaxUnpool1d",
    "MaxUnpool2d", "MaxUnpool3d", "MicroBatchInterleaved", "Mish", "Moments", "Momentum", "MultiClassDiceLoss",
    "MultiFieldEmbeddingLookup", "MultiLabelSoftMarginLoss", "MultiMarginLoss", "MultiheadAttention",
    "MultilabelMarginLoss", "NLLLoss", "NaturalExpDecayLR", "Norm", "OneHot", "Optimizer", "PReLU", "PSNR", "Pad",
    "ParameterUpdate", "PipelineCell", "PixelShuffle", "PixelUnshuffle", "PoissonNLLLoss", "PolynomialDecayLR",
    "ProximalAdagrad", "RMSELoss", "RMSProp", "RNN", "RNNCell", "RReLU", "Range", "ReLU", "ReLU6", "ReduceLogSumExp",
    "ReflectionPad1d", "ReflectionPad2d", "ReflectionPad3d", "ReplicationPad1d", "ReplicationPad2d", "ReplicationPad3d",
    "ResizeBilinear", "Roll", "Rprop", "SGD", "SSIM", "SampledSoftmaxLoss", "SeLU", "SequentialCell", "SiLU", "Sigmoid",
    "SmoothL1Loss", "SoftMarginLoss", "SoftShrink", "Softmax", "Softmax2d", "SoftmaxCrossEntropyWithLogits", "Softmin",
    "Softsign", "SparseTensorDenseMatmul", "SparseToDense", "SyncBatchNorm", "Tanh", "Tanhshrink", "TensorArray",
    "Threshold", "TimeDistributed", "TrainOneStepCell", "TrainOneStepWithLossScaleCell", "Transformer",
    "TransformerDecoder", "TransformerDecoderLayer", "TransformerEncoder", "TransformerEncoderLayer", "Tril",
    "TripletMarginLoss", "TripletMarginWithDistanceLoss", "Triu", "Unflatten", "Unfold", "Upsample",
    "VirtualDatasetCellTriple", "Vjp", "WarmUpLR", "WithEvalCell", "WithGradCell", "WithLossCell", "ZeroPad1d",
    "ZeroPad2d", "ZeroPad3d", "check_dense_input_shape", "cosine_decay_lr", "exponential_decay_lr", "get_activation",
    "grad_scale", "inverse_decay_lr", "natural_exp_decay_lr", "no_init_parameters", "opt_init_args_register",
    "piecewise_constant_lr", "polynomial_decay_lr", "shard_grad_scale", "thor", "warmup_lr",
]
