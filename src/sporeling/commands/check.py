"""List where a program uses what Sporeling lacks, refuses or does differently. The program is not run."""

from __future__ import annotations

import argparse
import io
import sys
from collections import Counter
from pathlib import Path

from sporeling.commands import sources
from sporeling.commands.uses import Program
from sporeling.commands.verdicts import Finding


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a script, a notebook or a folder of them")
    parser.add_argument("-q", "--quiet", action="store_true", help="list only what decides the exit status")
    parser.epilog = "The exit status is 1 if something is missing or refused, 2 if something cannot be read, else 0."


def run(options: argparse.Namespace) -> int:
    """Print a line for each finding and a summary, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    files = list(dict.fromkeys(file for path in options.paths for file in sources.find(path)))
    if not files:
        print(f"There is no .py or .ipynb file in {', '.join(map(str, options.paths))}.", file=sys.stderr)
        return 2
    program = Program(files)
    counts: Counter[str] = Counter()
    for file in files:
        for finding in program.findings(file):
            is_note = finding.kind == "differs" or bool(finding.doubt)
            counts["to note" if is_note else finding.kind] += 1
            if not (is_note and options.quiet):
                print(_line(file, finding))
    totals = ", ".join(f"{counts[kind]} {kind}" for kind in ("missing", "refused", "unreadable", "to note"))
    print(f"{len(files)} file{'s' * (len(files) != 1)}: {totals}.")
    return 2 if counts["unreadable"] else 1 if counts["missing"] or counts["refused"] else 0


def _line(file: Path, finding: Finding) -> str:
    place = [str(file), f"cell {finding.cell}" if finding.cell else "", str(finding.line or "")]
    doubt = f" ({finding.doubt})" if finding.doubt else ""
    return f"{':'.join(filter(None, place))}: {finding.kind}{doubt}: {finding.text}"
