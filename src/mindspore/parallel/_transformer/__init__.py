"""The Transformer of MindSpore 1.5 to 2.0, whose products are in float16. Each rank holds it whole."""

from mindspore.parallel._transformer.attention import MultiHeadAttention
from mindspore.parallel._transformer.blocks import TransformerDecoderLayer, TransformerEncoderLayer
from mindspore.parallel._transformer.layers import AttentionMask, FeedForward, FixedSparseAttention, VocabEmbedding
from mindspore.parallel._transformer.loss import CrossEntropyLoss
from mindspore.parallel._transformer.moe import MoEConfig
from mindspore.parallel._transformer.op_parallel_config import (
    EmbeddingOpParallelConfig,
    OpParallelConfig,
    TransformerOpParallelConfig,
    TransformerRecomputeConfig,
)
from mindspore.parallel._transformer.transformer import Transformer, TransformerDecoder, TransformerEncoder

__all__ = [
    "AttentionMask",
    "CrossEntropyLoss",
    "EmbeddingOpParallelConfig",
    "FeedForward",
    "FixedSparseAttention",
    "MoEConfig",
    "MultiHeadAttention",
    "OpParallelConfig",
    "Transformer",
    "TransformerDecoder",
    "TransformerDecoderLayer",
    "TransformerEncoder",
    "TransformerEncoderLayer",
    "TransformerOpParallelConfig",
    "TransformerRecomputeConfig",
    "VocabEmbedding",
]
