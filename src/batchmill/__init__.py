"""Raw data in, PyTorch batches out, the same bytes on every rebuild.

Names are imported on first use, so that a job which needs no torch does not pay for it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batchmill.errors import BatchmillError
    from batchmill.hdc.encoding import Encoder, encoder
    from batchmill.loading.batches import Loader, loader, loaders
    from batchmill.loading.rows import Dataset, dataset
    from batchmill.store.reader import manifest

__all__ = [
    "BatchmillError",
    "Dataset",
    "Encoder",
    "Loader",
    "dataset",
    "encoder",
    "loader",
    "loaders",
    "manifest",
]

_HOMES = {
    "BatchmillError": "errors",
    "Dataset": "loading.rows",
    "Encoder": "hdc.encoding",
    "Loader": "loading.batches",
    "dataset": "loading.rows",
    "encoder": "hdc.encoding",
    "loader": "loading.batches",
    "loaders": "loading.batches",
    "manifest": "store.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'batchmill' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"batchmill.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
