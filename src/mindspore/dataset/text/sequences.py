"""Transforms of strings and of sequences of tokens."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

import numpy as np

from mindspore.dataset.text import _unicode
from mindspore.dataset.text.utils import NormalizeForm, Vocab, to_str
from mindspore.dataset.transforms._base import Transform
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array


class _EachString(Transform):
    data_type = dtypes.string

    def _convert(self, text: str) -> object:
        raise NotImplementedError

    def _apply(self, value: Array) -> Array:
        results = [self._convert(text) for text in to_str(value).ravel().tolist()]
        return np.array(results, self.data_type.numpy).reshape(value.shape)


class Lookup(_EachString):
    """Gives each token's id. One that `vocab` lacks gets the id of `unknown_token`, or without that is an error."""

    def __init__(self, vocab: Vocab, unknown_token: str | None = None, data_type: DType = dtypes.int32) -> None:
        self.vocab, self.unknown_token = check.instance("Lookup", "vocab", vocab, Vocab), unknown_token
        self.data_type = dtypes.resolve("Lookup", "data_type", data_type)
        if unknown_token is not None and unknown_token not in vocab._ids:
            raise RuntimeError(f"For 'Lookup', 'unknown_token' must be in the vocabulary, but got {unknown_token!r}.")

    def _convert(self, text: str) -> int:
        ids = self.vocab._ids
        if text in ids:
            return ids[text]
        if self.unknown_token is None:
            raise RuntimeError(f"For 'Lookup', {text!r} is not in the vocabulary, and there is no 'unknown_token'.")
        return ids[self.unknown_token]


class CaseFold(_EachString):
    """Gives lower case without invisible characters, in the normal form NFKC."""

    def _convert(self, text: str) -> str:
        return _unicode.folded(text)


class NormalizeUTF8(_EachString):
    """Gives a normal form of Unicode."""

    def __init__(self, normalize_form: NormalizeForm = NormalizeForm.NFKC) -> None:
        self.normalize_form = check.instance("NormalizeUTF8", "normalize_form", normalize_form, NormalizeForm)

    def _convert(self, text: str) -> str:
        return _unicode.normalized(text, self.normalize_form)


class RegexReplace(_EachString):
    """Replaces all matches of a pattern of Python's `re`, or the first. In `replace`, "$1" is the first group."""

    def __init__(self, pattern: str, replace: str, replace_all: bool = True) -> None:
        self.pattern = _unicode.pattern("RegexReplace", "pattern", pattern)
        self.replace = _unicode.template(check.instance("RegexReplace", "replace", replace, str))
        self.replace_all = check.boolean("RegexReplace", "replace_all", replace_all)

    def _convert(self, text: str) -> str:
        return self.pattern.sub(self.replace, text, 0 if self.replace_all else 1)


class ToNumber(_EachString):
    """Reads each string as a number."""

    def __init__(self, data_type: DType) -> None:
        self.data_type = dtypes.resolve("ToNumber", "data_type", data_type)
        check.dtype("ToNumber", "data_type", self.data_type, dtypes.REAL)

    def _convert(self, text: str) -> object:
        if "_" not in text:  # Python reads "1_0" as 10.
            with contextlib.suppress(ValueError, ArithmeticError), np.errstate(over="raise"):
                return self.data_type.numpy.type(float(text) if self.data_type.is_float else int(text))
        raise RuntimeError(f"For 'ToNumber', {text!r} is no number of type {self.data_type}.")


class AddToken(Transform):
    """Puts `token` before each sequence, or without `begin` after it."""

    def __init__(self, token: str, begin: bool = True) -> None:
        self.token, self.begin = (
            check.instance("AddToken", "token", token, str),
            check.boolean("AddToken", "begin", begin),
        )

    def _apply(self, value: Array) -> Array:
        parts = [np.full((*value.shape[:-1], 1), self.token), np.atleast_1d(to_str(value))]
        return np.concatenate(parts if self.begin else parts[::-1], -1)


class Truncate(Transform):
    """Keeps the start of each sequence."""

    def __init__(self, max_seq_len: int) -> None:
        self.max_seq_len = check.positive_int("Truncate", "max_seq_len", max_seq_len)

    def _apply(self, value: Array) -> Array:
        return value[..., : self.max_seq_len]


class TruncateSequencePair(Transform):
    """Shortens the longer of two sequences, or if they are equal the second, until both fit `max_length`."""

    _is_simple = False

    def __init__(self, max_length: int) -> None:
        self.max_length = check.integer("TruncateSequencePair", "max_length", max_length, 0)

    def _on_row(self, *values: Array) -> Sequence[Array]:
        first, second = values
        first = first[: max(self.max_length - len(second), (self.max_length + 1) // 2)]
        return first, second[: self.max_length - len(first)]


class SlidingWindow(Transform):
    """Gives every run of `width` elements of a vector."""

    def __init__(self, width: int, axis: int = 0) -> None:
        self.width, self.axis = (
            check.positive_int("SlidingWindow", "width", width),
            check.axis("SlidingWindow", "axis", axis, 1),
        )

    def _apply(self, value: Array) -> Array:
        return value[:0] if len(value) < self.width else np.lib.stride_tricks.sliding_window_view(value, self.width)


class Ngram(Transform):
    """Joins every run of `n` tokens, for each `n` given. A pad is a token and how often it may be added."""

    def __init__(
        self,
        n: int | Sequence[int],
        left_pad: tuple[str, int] = ("", 0),
        right_pad: tuple[str, int] = ("", 0),
        separator: str = " ",
    ) -> None:
        self.ngrams = check.integers("Ngram", "n", n, 1)
        for name, pad in (("left_pad", left_pad), ("right_pad", right_pad)):
            if not isinstance(pad, tuple | list) or list(map(type, pad)) != [str, int] or pad[1] < 0:
                raise ValueError(f"For 'Ngram', '{name}' must be a token and a count, but got {pad!r}.")
        self.left_pad, self.right_pad, self.separator = left_pad, right_pad, separator

    def _apply(self, value: Array) -> Array:
        check.rank("Ngram", "tokens", value.shape, 1)
        grams: list[str] = []
        for size in self.ngrams:
            before, after = [[token] * min(count, size - 1) for token, count in (self.left_pad, self.right_pad)]
            tokens = [*before, *to_str(value).tolist(), *after]
            grams += [self.separator.join(tokens[n : n + size]) for n in range(len(tokens) - size + 1)] or [""]
        return np.array(grams)
