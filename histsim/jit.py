"""The one way in which histsim compiles a kernel."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import caching, serialize


class _CheckedCode(caching.CompileResultCacheImpl):
    """Stores machine code under zlib's checksum, since damaged code would crash the process."""

    def reduce(self, cres: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(cres)), level=0)

    def rebuild(self, target_context: Any, payload: bytes) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class _MendingCache(caching.FunctionCache):
    _impl_class = _CheckedCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            self.flush()
            return None  # numba compiles the kernel again, and stores it afresh


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like ``numba.njit``, releasing the GIL and caching the machine code on disk."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # neither the package nor the user's cache folder is writable
            compiled._cache = _MendingCache(function)
        return compiled

    return compile_lazily
