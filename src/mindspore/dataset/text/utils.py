"""Vocabularies, and the options of text transforms."""

from __future__ import annotations

import collections
import enum
import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mindspore.dataset import _checks
from mindspore.dataset.engine import _lines
from mindspore.dataset.engine.datasets import Dataset
from sporeling.base import check
from sporeling.ir.graph import Array


class NormalizeForm(enum.IntEnum):
    """Unicode's normal forms."""

    NONE = 0
    NFC = 1
    NFKC = 2
    NFD = 3
    NFKD = 4


class Vocab:
    """Ids of tokens. `special_tokens` are numbered before the others, or without `special_first` after them."""

    def __init__(self, ids: Mapping[str, int] | None = None) -> None:
        self._ids = dict(ids or {})
        self._tokens = {number: token for token, number in self._ids.items()}

    @classmethod
    def from_dict(cls, word_dict: Mapping[str, int]) -> Vocab:
        """Take the ids from a dictionary."""
        op = "Vocab.from_dict"
        return cls({check.instance(op, "word", w, str): check.integer(op, "id", n, 0) for w, n in word_dict.items()})

    @classmethod
    def from_list(
        cls, word_list: Iterable[str], special_tokens: Sequence[str] | None = None, special_first: bool = True
    ) -> Vocab:
        """Number distinct words in order."""
        words = [*(special_tokens or ()), *word_list] if special_first else [*word_list, *(special_tokens or ())]
        repeated = [word for word, count in collections.Counter(words).items() if count > 1]
        if repeated:
            raise ValueError(f"For 'Vocab', each token must occur once, but {repeated[0]!r} occurs more often.")
        return cls.from_dict({word: number for number, word in enumerate(words)})

    @classmethod
    def from_file(
        cls,
        file_path: _checks.Location,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: Sequence[str] | None = None,
        special_first: bool = True,
    ) -> Vocab:
        """Number the first `vocab_size` lines of a file, each up to `delimiter`."""
        lines = [line.rstrip("\r\n") for line in _lines.Lines(_checks.files("Vocab.from_file", file_path)[0])]
        while lines and not lines[-1]:
            lines.pop()
        words = [line.partition(delimiter)[0] for line in lines] if delimiter else lines
        count = None if vocab_size == -1 else _checks.optional_count("Vocab.from_file", "vocab_size", vocab_size, 1)
        return cls.from_list(words[:count], special_tokens, special_first)

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        columns: _checks.Names | None = None,
        freq_range: tuple[int | None, int | None] | None = None,
        top_k: int | None = None,
        special_tokens: Sequence[str] | None = None,
        special_first: bool = True,
    ) -> Vocab:
        """Number the `top_k` most frequent tokens whose counts lie in `freq_range`, and equal ones alphabetically."""
        top_k = _checks.optional_count("Vocab.from_dataset", "top_k", top_k, 1)
        counts: collections.Counter[str] = collections.Counter()
        for row in (dataset.project(columns) if columns else dataset)._arrays():
            for value in row:
                counts.update(to_str(value).ravel().tolist())
        least, most = freq_range or (None, None)
        kept = [word for word, count in counts.items() if (least or 0) <= count <= (math.inf if most is None else most)]
        words = sorted(set(kept) - set(special_tokens or ()), key=lambda word: (-counts[word], word))
        return cls.from_list(words[:top_k], special_tokens, special_first)

    def vocab(self) -> dict[str, int]:
        """Return the ids by token."""
        return dict(self._ids)

    def tokens_to_ids(self, tokens: str | Sequence[str] | Array) -> int | list[int]:
        """Return the id of each token, or -1. A single one comes bare."""
        ids = [self._ids.get(token, -1) for token in np.ravel(tokens).tolist()]
        return ids[0] if len(ids) == 1 else ids

    def ids_to_tokens(self, ids: int | Sequence[int] | Array) -> str | list[str]:
        """Return the token of each id, or empty text. A single one comes bare."""
        tokens = [self._tokens.get(number, "") for number in np.ravel(ids).tolist()]
        return tokens[0] if len(tokens) == 1 else tokens


def to_str(array: Array, encoding: str = "utf8") -> Array:
    """Return an array of bytes or of text as text."""
    if check.instance("to_str", "array", array, np.ndarray).dtype.kind not in "US":
        raise TypeError(f"Text must be an array of str or bytes, but got one of {array.dtype}.")
    return np.strings.decode(array, encoding) if array.dtype.kind == "S" else array


def to_bytes(array: Array, encoding: str = "utf8") -> Array:
    """Return an array of text as bytes."""
    return np.strings.encode(to_str(array, encoding), encoding)
