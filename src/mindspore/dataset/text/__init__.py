"""Transforms of text."""

from mindspore._paths import deferred
from mindspore.dataset.text.sequences import (
    AddToken as AddToken,
    CaseFold as CaseFold,
    Lookup as Lookup,
    Ngram as Ngram,
    NormalizeUTF8 as NormalizeUTF8,
    RegexReplace as RegexReplace,
    SlidingWindow as SlidingWindow,
    ToNumber as ToNumber,
    Truncate as Truncate,
    TruncateSequencePair as TruncateSequencePair,
)
from mindspore.dataset.text.tokenizers import (
    BasicTokenizer as BasicTokenizer,
    BertTokenizer as BertTokenizer,
    PythonTokenizer as PythonTokenizer,
    RegexTokenizer as RegexTokenizer,
    UnicodeCharTokenizer as UnicodeCharTokenizer,
    WhitespaceTokenizer as WhitespaceTokenizer,
    WordpieceTokenizer as WordpieceTokenizer,
)
from mindspore.dataset.text.utils import (
    NormalizeForm as NormalizeForm,
    Vocab as Vocab,
    to_bytes as to_bytes,
    to_str as to_str,
)

__all__ = [name for name, value in globals().items() if callable(value) and value is not deferred]
__getattr__ = deferred(__name__, {})
