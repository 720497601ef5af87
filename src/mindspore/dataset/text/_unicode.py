"""Normal forms of text, and patterns as MindSpore's programs write them for ICU."""

from __future__ import annotations

import re
import unicodedata

from mindspore.dataset.text.utils import NormalizeForm
from sporeling.base import check

_IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f"
    "\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
"""Unicode's default ignorable code points, such as the soft hyphen."""
_NAMED_CLASS = re.compile(r"\\[pP]\{|\[:\^?[A-Za-z]+:\]")
_SUBSTITUTION = re.compile(r"\$(?P<group>\d)|\\u(?P<code>[0-9A-Fa-f]{4})|\\(?P<literal>.?)", re.DOTALL)


def normalized(text: str, form: NormalizeForm) -> str:
    """Return text in a normal form."""
    return text if form is NormalizeForm.NONE else unicodedata.normalize(form.name, text)  # type: ignore[arg-type]


def folded(text: str) -> str:
    """Return text without case or invisible characters, in the normal form NFKC."""
    return unicodedata.normalize("NFKC", _IGNORABLE.sub("", unicodedata.normalize("NFKC", text).casefold()))


def pattern(op: str, name: str, value: str) -> re.Pattern[str]:
    """Compile a pattern, refusing the named classes that Python's `re` would read as something else."""
    if _NAMED_CLASS.search(check.instance(op, name, value, str)):
        raise NotImplementedError(f"For '{op}', '{name}' must list characters, not name their class: got {value!r}.")
    try:
        return re.compile(value)
    except re.error as error:
        raise ValueError(
            f"For '{op}', '{name}' must be a pattern of Python's re, but got {value!r}: {error}."
        ) from None


def template(replacement: str) -> str:
    """Return for `re.sub` a replacement in which "$1" is a group, and a backslash quotes the next character."""

    def translated(match: re.Match[str]) -> str:
        if match["group"]:
            return rf"\g<{match['group']}>"
        return (chr(int(match["code"], 16)) if match["code"] else match["literal"]).replace("\\", r"\\")

    return _SUBSTITUTION.sub(translated, replacement)
