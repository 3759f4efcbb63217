"""Read a pickle of plain data and NumPy arrays, without running anything that it names."""

import io
import pickle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError


# NumPy's own constructors would also build object arrays over raw memory, so these stand in for them.
class _Dtype:
    def __init__(self, code: str, *_: Any) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biufSU":
            raise pickle.UnpicklingError(f"it holds an array of type {self.dtype}; only numbers and text are read")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray[Any, Any]):
    def __setstate__(self, state: tuple[Any, ...]) -> None:
        version, shape, dtype, fortran, data = state
        super().__setstate__((version, shape, dtype.dtype, fortran, data))


class EcoleObject:
    """Stands in for an observation of Ecole's, or its sparse matrix."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.fields = state


def _reconstruct(*_: Any) -> _Array:
    return np.empty(0).view(_Array)


def _frombuffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: Any) -> NDArray[Any]:
    return np.frombuffer(data, dtype.dtype).reshape(shape, order=order)


def _scalar(dtype: _Dtype, data: bytes | str) -> Any:
    return np.frombuffer(_encode(data) if isinstance(data, str) else data, dtype.dtype)[0]


def _encode(text: str, _: str = "latin-1") -> bytes:
    return text.encode("latin-1")


_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "dtype"): _Dtype,
    ("numpy", "ndarray"): None,  # only ever an argument of _reconstruct
    ("numpy.core.multiarray", "_reconstruct"): _reconstruct,
    ("numpy.core.multiarray", "scalar"): _scalar,
    ("numpy.core.numeric", "_frombuffer"): _frombuffer,
    ("_codecs", "encode"): _encode,
    ("ecole.core.observation", "NodeBipartiteObs"): EcoleObject,
    ("ecole.core.observation", "coo_matrix"): EcoleObject,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("numpy._core.", "numpy.core."), name
        if key not in _ALLOWED:
            raise pickle.UnpicklingError(f"it refers to {module}.{name}, and only plain data and arrays are allowed")
        return _ALLOWED[key]


def unpickle(data: bytes, name: str) -> Any:
    """The content of the pickle file `name`. Python 2 strings are read as latin-1."""
    try:
        return _Unpickler(io.BytesIO(data), encoding="latin-1").load()
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise BatchmillError(f"{name}: cannot read this pickle: {error}") from None
