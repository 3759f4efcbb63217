"""The one way a kernel is compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_SHARED_CODE = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("jit.py", "simd.py"))
_REVISION = hashlib.sha256(_SHARED_CODE).hexdigest()[:8]


def kernel(function: F) -> F:
    """Compile on first use, cache on disk, and run without the GIL.

    Numba drops a cached kernel only when the kernel's own file changes. Its cache file is named after the
    function, so a suffix makes it follow this package's files too.
    """
    function.__qualname__ += f"_{_REVISION}"
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
