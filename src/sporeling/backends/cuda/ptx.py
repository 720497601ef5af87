"""Compiles kernels to PTX, which the driver translates for whichever card it has."""

from __future__ import annotations

import hashlib
import os
import threading
from functools import cache
from typing import Any

from llvmlite import binding as llvm

from sporeling.backends.cuda import api
from sporeling.backends.cuda.gpu import Gpu
from sporeling.backends.llvm import cache as disk

_TRIPLE, _CARD, _VERSION = "nvptx64-nvidia-cuda", "sm_75", "+ptx81"
"""Before PTX 8.1, a kernel's parameters had to fit in 4 KiB."""
_compiling = threading.Lock()
"""Keeps a fork out of a compilation. The child would wait for ever for llvmlite's lock."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_compiling.release
    )


@cache
def _machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(_CARD, _VERSION, opt=2, codemodel="default")


def compile_kernel(text: str) -> bytes:
    """Return PTX for a module of LLVM IR."""
    with _compiling, llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = _TRIPLE, str(_machine().target_data)
        module.verify()
        return str(_machine().emit_assembly(module)).encode()


def cached(key: str, text: str) -> bytes:
    return disk.fetch(key, lambda: compile_kernel(text))


def load(gpu: Gpu, text: str) -> int:
    """Return the handle of the function `@kernel` in a module of LLVM IR."""
    key = hashlib.sha256(f"{llvm.llvm_version_info}{_CARD}{_VERSION}{text}".encode()).hexdigest()
    with gpu:
        if key not in gpu.functions:
            module = api.ask(gpu.driver.cuModuleLoadData, cached(key, text))
            gpu.functions[key] = api.ask(gpu.driver.cuModuleGetFunction, module, b"kernel")
        return gpu.functions[key]
