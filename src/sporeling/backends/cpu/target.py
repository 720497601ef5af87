"""The processor that code is generated for."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from llvmlite import binding as llvm

from sporeling.base.settings import settings

_OPTIONS = {"opt": 2, "reloc": "pic", "codemodel": "small", "jit": True}
OWN_CACHE_BYTES, SHARED_CACHE_BYTES = 450 << 10, 12 << 20
"""What schedules count on keeping in a core's second-level cache, and in the last level."""


@dataclass(frozen=True)
class Target:
    """An instruction set, as LLVM names it."""

    triple: str
    cpu: str
    features: str
    vector_bytes: int
    registers: int

    @classmethod
    def of(cls, triple: str, cpu: str, features: str) -> Target:
        """Return the target with the widest vectors that `features` allow."""
        enabled = features.split(",")
        vector_bytes = 64 if "+avx512f" in enabled else 32 if "+avx" in enabled else 16
        return cls(triple, cpu, features, vector_bytes, 16 if triple.startswith("x86_64") and vector_bytes < 64 else 32)

    @cached_property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86_64")

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")

    def machine(self) -> Any:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        # In-memory code is loaded as ELF on every system.
        triple = self.triple + "-elf" if "windows" in self.triple else self.triple
        return llvm.Target.from_triple(triple).create_target_machine(self.cpu, self.features, **_OPTIONS)

    @cached_property
    def _machine(self) -> Any:
        return self.machine()

    def digest(self, text: str) -> str:
        """Identify the object code that `compile` gives."""
        return hashlib.sha256(f"{llvm.llvm_version_info}{_OPTIONS}{self}{text}".encode()).hexdigest()

    def compile(self, text: str) -> bytes:
        """Return object code for a module of LLVM IR."""
        with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
            module.triple, module.data_layout = self._machine.triple, str(self._machine.target_data)
            module.verify()
            return bytes(self._machine.emit_object(module))


@cache
def _named(name: str) -> Target:
    host = Target.of(llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    if name == "host":
        return host
    if name == "avx2" and host.has("avx2"):
        return Target.of(host.triple, "haswell", "+avx,+avx2,+fma,+f16c")
    raise ValueError(f"SPORELING_CPU must be 'host', or 'avx2' on a processor that has it, but got {name!r}.")


def current() -> Target:
    return _named(settings.cpu)
