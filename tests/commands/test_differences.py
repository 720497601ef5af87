"""The list of differences agrees with the package and with the manual."""

import ast

import pytest

from sporeling.commands import differences, interface
from tools import compatibility

PATTERNS = [pattern for found in differences.patterns().values() for pattern in found]


def test_the_manual_has_the_current_tables():
    page = compatibility.PAGE.read_text("utf-8")
    assert compatibility.updated(page) == page, "Edit differences.toml, and run: python tools/compatibility.py"
    assert all(compatibility.section(kind) in page for kind in compatibility.COLUMNS)


def test_rows_have_known_fields():
    for kind, topics in differences.tables().items():
        columns = {column.lower() for column in compatibility.COLUMNS[kind]}
        for row in [row for rows in topics.values() for row in rows]:
            assert row.keys() - {"differs", "refuses", "missing"} == columns
            assert all(row[column] and "|" not in row[column] for column in columns), row


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.path)
def test_a_listed_name_and_its_parameters_exist_unless_listed_as_missing(pattern):
    target = interface.look_up(pattern.path)
    assert not pattern.owner.is_missing
    assert target.is_missing == (pattern.kind == "missing")
    call = interface.Call(target, ast.parse("f()", mode="eval").body)
    for condition in pattern.conditions:
        assert call.accepts(differences.parameter_of(condition))
