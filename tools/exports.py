"""Write out the names that the public packages re-export: `python tools/exports.py`, or `--check` to verify.

Below its marker line, each facade imports every public function, class and alias that its source modules define.
A source is a module, a folder of modules or another facade; the names after a colon are the only ones taken.
"""

import ast
import sys
import textwrap
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
MARKER = "# The rest of this file is written by tools/exports.py.\n"
DIRECTIVES = "# ruff: noqa: RUF022, RUF100\n# isort: off\n# fmt: off"
WIDTH = 120
FACADES = {
    "ops/__init__.py": [
        "ops/primitive.py",
        "ops/op_info_register.py",
        "ops/composite",
        "ops/functional.py",
        "ops/operations/__init__.py",
    ],
    "ops/composite/__init__.py": [
        "ops/composite",
        "ops/functional.py: batch_dot clip_by_global_norm clip_by_value count_nonzero cummin dot gamma laplace matmul"
        " mm multinomial normal ones_like poisson repeat_elements repeat_interleave sequence_mask tail tensor_dot"
        " uniform vecdot zeros_like zip_operation",
    ],
    "ops/functional.py": ["ops/functions"],
    "ops/operations/__init__.py": ["ops/primitives"],
    "ops/operations/_grad_ops.py": ["ops/gradients"],
    "ops/operations/_inner_ops.py": ["ops/internals"],
    "nn/__init__.py": [
        "nn/cell.py",
        "nn/grad.py",
        "nn/utils.py",
        "nn/dynamic_lr.py",
        "nn/learning_rate_schedule.py",
        "nn/layer",
        "nn/loss",
        "nn/optim",
        "nn/wrap",
    ],
    "nn/layer/__init__.py": ["nn/layer"],
    "nn/loss/__init__.py": ["nn/loss"],
    "nn/optim/__init__.py": ["nn/optim"],
    "nn/wrap/__init__.py": ["nn/wrap"],
    "mint/__init__.py": ["mint/functions"],
    "mint/nn/__init__.py": ["mint/nn/layers"],
    "mint/nn/functional.py": ["mint/nn/functions"],
    "numpy/__init__.py": ["numpy"],
}


def public_names(path: Path) -> list[str]:
    names = []
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names += [target.id for target in targets if isinstance(target, ast.Name)]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def packed(opening: str, items: list[str], closing: str) -> str:
    """Lay a long list out in full lines. The formatter would give each item a line."""
    text = ", ".join(sorted(items))
    if len(opening + text + closing) <= WIDTH:
        return opening.removesuffix("(") + text + closing.removeprefix(")")
    return "\n".join([opening, textwrap.indent(textwrap.fill(text + ",", WIDTH - 4), "    "), closing])


def exported(facade: str) -> dict[str, list[str]]:
    """Return the names that a facade takes from each module."""
    taken: dict[str, list[str]] = {}
    for source in FACADES[facade]:
        source, _, only = source.partition(":")
        root = SOURCE / "mindspore" / source
        if source in FACADES:
            names = [name for names in exported(source).values() for name in names]
            taken[module_of(root)] = only.split() or names
        else:
            paths = [root] if root.suffix else sorted(root.glob("[!_]*.py"))
            taken |= {module_of(path): public_names(path) for path in paths}
    return taken


def module_of(path: Path) -> str:
    return ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


def facade_text(facade: str, old: str) -> str:
    taken = exported(facade)
    homes: dict[str, str] = {}
    for module, names in taken.items():
        for name in names:
            if homes.setdefault(name, module) != module:
                sys.exit(f"{name} is defined in both {homes[name]} and {module}")
    imports = [packed(f"from {module} import (", names, ")") for module, names in sorted(taken.items()) if names]
    listed = packed("__all__ = [", [f'"{name}"' for name in homes], "]")
    return "\n".join([old.partition(MARKER)[0].rstrip(), "", MARKER + DIRECTIVES, *imports, "", listed, ""])


def main() -> None:
    for name in FACADES:
        facade = SOURCE / "mindspore" / name
        old = facade.read_text(encoding="utf-8")
        if (text := facade_text(name, old)) != old:
            if "--check" in sys.argv:
                sys.exit(f"{facade} is out of date: run tools/exports.py")
            facade.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
