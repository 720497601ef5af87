"""Write out the names that the public packages re-export: `python tools/exports.py`, or `--check` to verify.

Below its marker line, each facade imports every public function, class and alias that its source modules define.
"""

import ast
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
MARKER = "# The rest of this file is written by tools/exports.py.\n"
FACADES = {
    "ops/__init__.py": [
        "ops/primitive.py",
        "ops/op_info_register.py",
        "ops/composite",
        "ops/functions",
        "ops/primitives",
    ],
    "ops/composite/__init__.py": ["ops/composite", "ops/functions"],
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


def facade_text(facade: Path, sources: list[str]) -> str:
    homes: dict[str, str] = {}
    for source in (SOURCE / "mindspore" / source for source in sources):
        for path in [source] if source.suffix else sorted(source.glob("[!_]*.py")):
            module = ".".join(path.relative_to(SOURCE).with_suffix("").parts)
            for name in public_names(path):
                if homes.setdefault(name, module) != module:
                    sys.exit(f"{name} is defined in both {homes[name]} and {module}")
    lines = [f"from {module} import {name}" for name, module in homes.items()]
    text = facade.read_text(encoding="utf-8").partition(MARKER)[0].rstrip() + "\n\n" + MARKER + "# isort: split\n"
    text += "\n".join(lines) + f"\n\n__all__ = {sorted(homes)}\n"
    for command in (["check", "--select", "I,RUF022", "--fix", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", str(facade)]
        text = subprocess.run(ruff, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return text


def main() -> None:
    for name, sources in FACADES.items():
        facade = SOURCE / "mindspore" / name
        if facade.exists() and (text := facade_text(facade, sources)) != facade.read_text(encoding="utf-8"):
            if "--check" in sys.argv:
                sys.exit(f"{facade} is out of date: run tools/exports.py")
            facade.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
