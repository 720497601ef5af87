"""The names under which `ops` and `nn` hold the functions and layers of `mint`."""

from mindspore import mint
from mindspore.mint import linalg, nn
from mindspore.mint.nn import functional

batch_norm_ext = functional.batch_norm
cross_entropy_ext = functional.cross_entropy
dropout2d_ext = functional.dropout2d
dropout_ext = functional.dropout
elu_ext = functional.elu
empty = mint.empty
empty_like = mint.empty_like
fold_ext = functional.fold
glu_ext = functional.glu
inplace_elu = functional.elu_
inplace_hardtanh = functional.hardtanh_
inplace_sigmoid = functional.sigmoid_
interpolate_ext = functional.interpolate
kl_div_ext = functional.kl_div
l1_loss_ext = functional.l1_loss
leaky_relu_ext = functional.leaky_relu
log_softmax_ext = functional.log_softmax
logsigmoid_ext = functional.logsigmoid
matrix_inverse_ext = linalg.inv
mish_ext = functional.mish
mse_loss_ext = functional.mse_loss
relu_ = functional.relu_
selu_ext = functional.selu
softmax_ext = functional.softmax
softplus_ext = functional.softplus
threshold_ = functional.threshold_
unfold_ext = functional.unfold

AvgPool1dExt = nn.AvgPool1d
AvgPool2dExt = nn.AvgPool2d
AvgPool3dExt = nn.AvgPool3d
Dropout2dExt = nn.Dropout2d
DropoutExt = nn.Dropout
EmbeddingExt = nn.Embedding
Fold = nn.Fold
L1LossExt = nn.L1Loss
LayerNormExt = nn.LayerNorm
LogSoftmaxExt = nn.LogSoftmax
MaxPool2dExt = nn.MaxPool2d
PReLUExt = nn.PReLU
SoftmaxExt = nn.Softmax
UnfoldExt = nn.Unfold
UpsampleExt = nn.Upsample
UpsamplingBilinear2d = nn.UpsamplingBilinear2d
UpsamplingNearest2d = nn.UpsamplingNearest2d
