"""The commands of `python -m sporeling`. They stand above `mindspore`, which they may import to examine it."""

from __future__ import annotations

import argparse
import importlib
from collections.abc import Sequence

from sporeling import __version__

COMMANDS = ["check", "doctor"]
"""Modules here. Each has `configure(parser)`, `run(options)` for the exit status, and a docstring as its help."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that `arguments` name, and return its exit status."""
    parser = argparse.ArgumentParser("python -m sporeling")
    parser.add_argument("--version", action="version", version=f"Sporeling {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    return int(options.run(options))
