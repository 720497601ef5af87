"""Write the tables of docs/compatibility.md from src/sporeling/commands/differences.toml."""

import re
from pathlib import Path

from sporeling.commands.differences import tables

PAGE = Path(__file__).parents[1] / "docs" / "compatibility.md"
COLUMNS = {"difference": ("Where", "MindSpore", "Sporeling"), "gap": ("What", "Note")}


def section(kind: str) -> str:
    """Return the tables of the differences, or of the gaps, each under its heading."""
    columns, lines = COLUMNS[kind], []
    for topic, rows in tables()[kind].items():
        lines += ["", f"### {topic}", "", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
        lines += [f"| {' | '.join(row[column.lower()] for column in columns)} |" for row in rows]
    return "\n".join(lines) + "\n\n"


def updated(page: str) -> str:
    """Return the page with current tables between its markers."""
    marked = r"(<!-- (\w+): written by tools/compatibility.py -->\n).*?(?=<!-- end -->)"
    return re.sub(marked, lambda match: match[1] + section(match[2]), page, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
