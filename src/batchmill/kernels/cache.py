"""Where compiled kernels are kept between jobs.

Numba's own store numbers its files through a shared index. Jobs that start together, with other argument types or
on other processors, can pick the same number and then run each other's code. Here the key names the file.
"""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

_SHARED_CODE = [Path(__file__).with_name(name).read_bytes() for name in ("jit.py", "simd.py")]
_REVISION = numba.__version__, hashlib.sha256(b"".join(_SHARED_CODE)).hexdigest()  # numba follows one file only


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk only costs the next job some time
            self._save_data(self._name(key), (self._source_stamp, _REVISION, self._dump(data)))

    def load(self, key: Any) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            *stamps, data = self._load_data(self._name(key))
            if stamps == [self._source_stamp, _REVISION]:
                return pickle.loads(data)
        return None

    def _name(self, key: Any) -> str:
        return str(self._data_name(int(hashlib.sha256(repr(key).encode()).hexdigest()[:16], 16)))


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Compiled code needs only numba's runtime. Numba would load its whole compiler first, in every job."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def keep_on_disk(dispatcher: Any) -> None:
    """Beside the source, or else in the user's cache folder. If neither can be written, each job compiles."""
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func)
