"""Compiles a function that only compiled code calls, with less work than Numba spends on one that Python may call."""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    """Each caller links in its own copy of the function, so none needs machine code for this one."""

    is_shared = False

    def holds_shared(self) -> bool:
        return self.is_shared or any(
            isinstance(own, _Library) and own.holds_shared() for own in self._linking_libraries
        )

    def _optimize_final_module(self) -> None:
        """A small function that calls a large one is left to its caller, which goes over the large one again anyway."""
        if self.is_shared or not self.holds_shared():
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        # Numba stores an object at the address of each function's environment, so that alone must exist.
        names = [variable.name for variable in self._final_module.global_variables if "NumbaEnv" in variable.name]
        self._codegen._add_module(
            binding.parse_assembly("\n".join(f'@"{name}" = common global i8* null' for name in names))
        )
        self._finalized = True


class HelperCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, args: Any, returns: Any, flags: Any, types: Any) -> None:
        own = _Library(target.codegen(), "helper")
        own.is_shared = not flags.forceinline
        super().__init__(typing, target, own, args, returns, flags, types)
