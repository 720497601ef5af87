"""Vocabularies and text transforms."""

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset import text
from tests.data.helpers import column

VOCAB = text.Vocab.from_list(["he", "##llo", "世", "!"], ["[UNK]", "[CLS]"])


@pytest.mark.parametrize(
    ("transform", "value", "expected"),
    [
        (text.WhitespaceTokenizer(), " a\tb  c", ["a", "b", "c"]),
        (text.UnicodeCharTokenizer(), "é 世", ["é", " ", "世"]),
        (text.RegexTokenizer("[ ,]", ","), "a, b", ["a", ",", "b"]),
        (text.BasicTokenizer(True), "[CLS] Héllo—世界 $5", ["[CLS]", "hello", "—", "世", "界", "$", "5"]),
        (
            text.BertTokenizer(VOCAB, lower_case=True),
            "[CLS] HELLO 世界! hex",
            ["[CLS]", "he", "##llo", "世", "[UNK]", "!", "[UNK]"],
        ),
        (text.PythonTokenizer(str.split), "a b", ["a", "b"]),
        (text.Lookup(VOCAB, "[UNK]"), [["he", "she"]], [[2, 0]]),
        (text.CaseFold(), ["Straße"], ["strasse"]),
        (text.CaseFold(), ["A\u00adB"], ["ab"]),
        (text.BasicTokenizer(True), "Co\u00adop\u200berate", ["cooperate"]),
        (text.WhitespaceTokenizer(), "a\u00a0b\x1cc", ["a", "b\x1cc"]),
        (text.RegexReplace("(a)", r"\$1\n\\\u0041$1"), "a", r"$1n\Aa"),
        (text.NormalizeUTF8(), ["ﬁ"], ["fi"]),
        (text.RegexReplace("(a)", "$1x", False), "aa", "axa"),
        (text.ToNumber(ms.int8), ["-3"], [-3]),
        (text.AddToken("end", False), ["a"], ["a", "end"]),
        (text.Truncate(1), [1, 2], [1]),
        (text.SlidingWindow(2), [1, 2, 3], [[1, 2], [2, 3]]),
        (text.Ngram([2, 1], ("_", 1)), ["a", "b"], ["_ a", "a b", "a", "b"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_transforms_called_and_mapped(transform, value, expected):
    assert transform(value).tolist() == expected
    assert column(ds.NumpySlicesDataset(np.array([value])).map(transform)) == [expected]


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        (lambda: text.RegexTokenizer("[[:punct:]]"), NotImplementedError, "delim_pattern"),
        (lambda: text.RegexReplace(r"\p{P}", ""), NotImplementedError, "pattern"),
        (lambda: text.RegexReplace("(", ""), ValueError, "pattern"),
        (lambda: text.ToNumber(ms.int32)("1_0"), RuntimeError, "1_0"),
        (lambda: text.ToNumber(ms.int8)("128"), RuntimeError, "128"),
        (lambda: text.ToNumber(ms.float16)("1e6"), RuntimeError, "1e6"),
        (lambda: text.Ngram(2, "ab"), ValueError, "left_pad"),
        (lambda: text.Ngram(2)("ab"), ValueError, "dimensions"),
        (lambda: text.Vocab.from_dataset(ds.NumpySlicesDataset(["a"]), top_k=-1), ValueError, "top_k"),
    ],
)
def test_refusals(act, error, message):
    with pytest.raises(error, match=message):
        act()


def test_offsets_count_bytes():
    parts = text.BertTokenizer(VOCAB, with_offsets=True)("世 hello")
    assert [part.tolist() for part in parts] == [["世", "he", "##llo"], [0, 4, 6], [3, 6, 9]]


@pytest.mark.parametrize("limit", range(9))
@pytest.mark.parametrize("lengths", [(1, 6), (6, 1), (4, 4)])
def test_a_pair_loses_from_its_longer_part(lengths, limit):
    expected = list(lengths)
    while sum(expected) > limit:
        expected[expected[0] <= expected[1]] -= 1
    assert list(map(len, text.TruncateSequencePair(limit)(*map(np.arange, lengths)))) == expected


def test_vocabularies(tmp_path):
    (tmp_path / "words").write_bytes("\ufeffa,1\r\né,2\r\n\r\n".encode())
    assert text.Vocab.from_file(tmp_path / "words", ",", None, ["<s>"], False).vocab() == {"a": 0, "é": 1, "<s>": 2}
    counted = text.Vocab.from_dataset(ds.NumpySlicesDataset([list("cbcad")]), top_k=3)
    assert (counted.tokens_to_ids(list("cabd")), counted.ids_to_tokens(0)) == ([0, 1, 2, -1], "c")
    with pytest.raises(RuntimeError, match="'she' is not in the vocabulary"):
        text.Lookup(VOCAB)("she")
