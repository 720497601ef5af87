"""The names under which `ops` and `nn` hold the functions and layers of `mint`."""

from mindspore import mint
from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.mint import linalg, nn
from mindspore.mint.nn import functional
from mindspore.ops.internals import extended_math

acos_ext = mint.acos
acosh_ext = mint.acosh
adaptive_avg_pool2d_ext = functional.adaptive_avg_pool2d
adaptive_avg_pool3d_ext = functional.adaptive_avg_pool3d
addcmul_ext = mint.addcmul
amax_ext = mint.amax
amin_ext = mint.amin
arange_ext = mint.arange
arccos_ext = mint.arccos
arccosh_ext = mint.arccosh
arcsin_ext = mint.arcsin
arcsinh_ext = mint.arcsinh
arctan2_ext = mint.arctan2
arctan_ext = mint.arctan
argmax_ext = mint.argmax
argmin_ext = mint.argmin
argsort_ext = mint.argsort
asin_ext = mint.asin
asinh_ext = mint.asinh
atan2_ext = mint.atan2
atan_ext = mint.atan
avg_pool1d_ext = functional.avg_pool1d
avg_pool2d_ext = functional.avg_pool2d
avg_pool3d_ext = functional.avg_pool3d
batch_norm_ext = functional.batch_norm
bincount_ext = mint.bincount
bitwise_and_ext = mint.bitwise_and
bitwise_or_ext = mint.bitwise_or
bitwise_xor_ext = mint.bitwise_xor
bmm_ext = mint.bmm
broadcast_to_view = mint.broadcast_to
chunk_ext = chunk_view = mint.chunk
clamp_scalar = clamp_tensor = mint.clamp
conv2d_ext = functional.conv2d
cross_entropy_ext = functional.cross_entropy
cummin_ext = mint.cummin
cumsum_ext = mint.cumsum
diag_ext = mint.diag
diff_ext = mint.diff
dropout2d_ext = functional.dropout2d
dropout_ext = functional.dropout
elu_ext = functional.elu
empty = mint.empty
empty_like = mint.empty_like
expand_dims_view = mint.unsqueeze
flatten_ext = mint.flatten
float_power_ext = mint.float_power
fold_ext = functional.fold
frac_ext = mint.frac
full_ext = mint.full
full_like_ext = mint.full_like
gather_ext = mint.gather
glu_ext = functional.glu
histc_ext = mint.histc
index_select_ext = mint.index_select
index_fill_ext = Tensor.index_fill
new_ones = Tensor.new_ones
new_zeros = Tensor.new_zeros
inplace_masked_scatter = Tensor.masked_scatter_
inplace_elu = functional.elu_
inplace_hardtanh = functional.hardtanh_
inplace_sigmoid = functional.sigmoid_
interpolate_ext = functional.interpolate
inverse_ext = mint.inverse
isnan_ext = mint.isnan
isneginf_ext = mint.isneginf
kl_div_ext = functional.kl_div
l1_loss_ext = functional.l1_loss
leaky_relu_ext = functional.leaky_relu
linalg_norm = linalg.norm
linalg_qr = linalg.qr
linspace_ext = mint.linspace
log10_ext = mint.log10
log2_ext = mint.log2
log_softmax_ext = functional.log_softmax
logaddexp_ext = mint.logaddexp
logsigmoid_ext = functional.logsigmoid
logsumexp_ext = mint.logsumexp
matmul_ext = mint.matmul
matrix_inverse_ext = linalg.inv
matrix_norm_ext = linalg.matrix_norm
max_ext = mint.max
max_pool2d_ext = functional.max_pool2d
max_unpool2d_ext = functional.max_unpool2d
median_ext = mint.median
meshgrid_ext = mint.meshgrid
min_ext = mint.min
mish_ext = functional.mish
mm_ext = mint.mm
mse_loss_ext = functional.mse_loss
mul_ext = mint.mul
multinomial_ext = mint.multinomial
narrow_view = mint.narrow
nll_loss_ext = functional.nll_loss
norm_ext = mint.norm
normal_ext = mint.normal
one_hot_ext = functional.one_hot
ones_like_ext = mint.ones_like
outer_ext = mint.outer
pad_ext = functional.pad
pow_ext = mint.pow
prod_ext = mint.prod
rand_ext = mint.rand
rand_like_ext = mint.rand_like
randint_ext = mint.randint
randint_like_ext = mint.randint_like
randn_ext = mint.randn
randn_like_ext = mint.randn_like
randperm_ext = mint.randperm
relu_ = functional.relu_
remainder_ext = mint.remainder
repeat_interleave_ext = mint.repeat_interleave
scatter_add_ext = mint.scatter_add
select_ext_view = mint.select
selu_ext = functional.selu
softmax_ext = functional.softmax
softplus_ext = functional.softplus
sort_ext = mint.sort
split_ext = split_view = mint.split
stack_ext = mint.stack
std_ext = mint.std
std_mean_ext = mint.std_mean
sum_ext = mint.sum
t_ext = mint.t
threshold_ = functional.threshold_
topk_ext = mint.topk
trace_ext = mint.trace
transpose_ext_view = mint.transpose
transpose_view = mint.permute
tril_ext = mint.tril
unbind_ext = mint.unbind
unfold_ext = functional.unfold
unique_ext = mint.unique
unsqueeze_view = mint.unsqueeze
var_ext = mint.var
var_mean_ext = mint.var_mean
vector_norm_ext = linalg.vector_norm
zeros_like_ext = mint.zeros_like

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


add_ext = add_scalar = extended_math.AddExt()
sub_ext = sub_scalar = extended_math.SubExt()
mean_ext = renamed(axis="dim", keep_dims="keepdim")(extended_math.MeanExt().__call__)
