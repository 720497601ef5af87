"""Transforms that cut text into tokens. With `with_offsets` they also give each token's start and end in bytes."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mindspore.dataset import _checks
from mindspore.dataset.text import _unicode
from mindspore.dataset.text.utils import NormalizeForm, Vocab, to_str
from mindspore.dataset.transforms._base import Transform
from sporeling.base import check
from sporeling.ir.graph import Array

_Token = tuple[str, int, int]
_CJK = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
_SPECIAL = re.compile(r"(\[(?:CLS|SEP|UNK|PAD|MASK|unused\d+)\])")


def _located(pieces: Iterator[tuple[str, bool]]) -> Iterator[_Token]:
    """Yield those of a text's consecutive pieces that are to be kept, with their places."""
    start = 0
    for piece, is_kept in pieces:
        stop = start + len(piece.encode())
        if piece and is_kept:
            yield piece, start, stop
        start = stop


def _cut(text: str, delimiter: re.Pattern[str], is_kept: Callable[[str], object]) -> Iterator[tuple[str, bool]]:
    start = 0
    for match in delimiter.finditer(text):
        yield text[start : match.start()], True
        yield match[0], bool(is_kept(match[0]))
        start = match.end()
    yield text[start:], True


class _Tokenizer(Transform):
    def __init__(self, with_offsets: bool = False) -> None:
        self.with_offsets = check.boolean(type(self).__name__, "with_offsets", with_offsets)
        self._is_simple = not with_offsets

    def _tokens(self, text: str) -> Iterator[_Token]:
        raise NotImplementedError

    def _on_row(self, *values: Array) -> Sequence[Array]:
        (value,) = values
        found = [token for text in to_str(value).ravel().tolist() for token in self._tokens(text)]
        # Compat: text without tokens gives one empty token.
        tokens, *offsets = zip(*found or [("", 0, 0)])
        return [np.array(tokens), *[np.array(places, np.uint32) for places in offsets if self.with_offsets]]

    def _apply(self, value: Array) -> Array:
        return self._on_row(value)[0]


class UnicodeCharTokenizer(_Tokenizer):
    """Gives each character."""

    def _tokens(self, text: str) -> Iterator[_Token]:
        return _located((character, True) for character in text)


class RegexTokenizer(_Tokenizer):
    """Cuts at the matches of a pattern of Python's `re`, keeping those that `keep_delim_pattern` matches in full."""

    def __init__(self, delim_pattern: str, keep_delim_pattern: str = "", with_offsets: bool = False) -> None:
        super().__init__(with_offsets)
        self._delimiter = _unicode.pattern("RegexTokenizer", "delim_pattern", delim_pattern)
        self._kept = _unicode.pattern("RegexTokenizer", "keep_delim_pattern", keep_delim_pattern)

    def _tokens(self, text: str) -> Iterator[_Token]:
        return _located(_cut(text, self._delimiter, self._kept.fullmatch))


class WhitespaceTokenizer(RegexTokenizer):
    """Cuts at white space."""

    def __init__(self, with_offsets: bool = False) -> None:
        # Python counts four control characters as white space that Unicode does not.
        super().__init__(r"[^\S\x1c-\x1f]+", "", with_offsets)


class BasicTokenizer(_Tokenizer):
    """Cuts at white space and around punctuation and Chinese characters, as BERT does.

    `lower_case` also removes accents. `preserve_unused_token` leaves marks such as [CLS] whole.
    """

    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        op = type(self).__name__
        self.lower_case = check.boolean(op, "lower_case", lower_case)
        self.keep_whitespace = check.boolean(op, "keep_whitespace", keep_whitespace)
        self.normalization_form = check.instance(op, "normalization_form", normalization_form, NormalizeForm)
        self.preserve_unused_token = check.boolean(op, "preserve_unused_token", preserve_unused_token)

    def _cleaned(self, text: str) -> str:
        if self.lower_case:
            decomposed = unicodedata.normalize("NFD", _unicode.folded(text))
            text = "".join(character for character in decomposed if unicodedata.category(character) != "Mn")
        else:
            text = _unicode.normalized(text, self.normalization_form)
        return "".join(" " if unicodedata.category(character) in ("Cc", "Cf") else character for character in text)

    def _pieces(self, text: str) -> Iterator[tuple[str, bool]]:
        for position, part in enumerate(_SPECIAL.split(text) if self.preserve_unused_token else [text]):
            clean = "" if position % 2 else self._cleaned(part)
            marks = {c for c in clean if c in string.punctuation or unicodedata.category(c).startswith("P")}
            delimiter = re.compile(
                rf"\s+|[{_CJK}{re.escape(string.punctuation + ''.join(sorted(marks - {*string.punctuation})))}]"
            )
            yield from _cut(clean, delimiter, lambda match: self.keep_whitespace or not match.isspace())
            yield part * (position % 2), True

    def _tokens(self, text: str) -> Iterator[_Token]:
        return _located(self._pieces(text))


class WordpieceTokenizer(_Tokenizer):
    """Cuts each word into the longest pieces that `vocab` has. A word that cannot be cut gives `unknown_token`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self.vocab = check.instance(type(self).__name__, "vocab", vocab, Vocab)
        self.suffix_indicator, self.unknown_token = suffix_indicator, unknown_token
        self.max_bytes_per_token = check.integer(type(self).__name__, "max_bytes_per_token", max_bytes_per_token, 0)

    def _tokens(self, text: str) -> Iterator[_Token]:
        pieces: list[_Token] = []
        rest, start, size = text, 0, len(text.encode())
        while rest:
            prefix, lengths = (
                self.suffix_indicator * bool(pieces),
                range(len(rest) * (size <= self.max_bytes_per_token), 0, -1),
            )
            length = next((n for n in lengths if prefix + rest[:n] in self.vocab._ids), 0)
            if not length:
                return iter([(self.unknown_token or text, 0, size)])
            pieces.append((prefix + rest[:length], start, start := start + len(rest[:length].encode())))
            rest = rest[length:]
        return iter(pieces)


class BertTokenizer(WordpieceTokenizer):
    """`BasicTokenizer` and then `WordpieceTokenizer`."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(vocab, suffix_indicator, max_bytes_per_token, unknown_token, with_offsets)
        self._words = BasicTokenizer(lower_case, keep_whitespace, normalization_form, preserve_unused_token)

    def _tokens(self, text: str) -> Iterator[_Token]:
        for word, offset, _ in self._words._tokens(text):
            for piece, start, stop in super()._tokens(word):
                yield piece, offset + start, offset + stop


class PythonTokenizer:
    """Applies a function from a string to a list of strings."""

    def __init__(self, tokenizer: Callable[[str], Sequence[str]]) -> None:
        self.tokenizer = _checks.function("PythonTokenizer", "tokenizer", tokenizer)

    def __call__(self, in_array: Array | str) -> Array:
        return np.array(list(self.tokenizer(to_str(np.asarray(in_array)).item())), str)
