"""Raw data in, PyTorch batches out, the same bytes on every rebuild.

Names are imported on first use, so that a job which needs no torch does not pay for it.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batchmill import morphism as morphism
    from batchmill.augment.mixing import mixup as mixup
    from batchmill.augment.settings import Augment as Augment
    from batchmill.errors import BatchmillError as BatchmillError
    from batchmill.hdc.encoding import Encoder as Encoder
    from batchmill.hdc.encoding import encoder as encoder
    from batchmill.loading.batches import loader as loader
    from batchmill.loading.batches import loaders as loaders
    from batchmill.loading.epochs import Loader as Loader
    from batchmill.loading.rows import Dataset as Dataset
    from batchmill.loading.rows import dataset as dataset
    from batchmill.nasbench101.table import NasBench101 as NasBench101
    from batchmill.store.reader import manifest as manifest

_HOMES = {
    "Augment": "augment.settings:Augment",
    "BatchmillError": "errors:BatchmillError",
    "Dataset": "loading.rows:Dataset",
    "Encoder": "hdc.encoding:Encoder",
    "Loader": "loading.epochs:Loader",
    "NasBench101": "nasbench101.table:NasBench101",
    "dataset": "loading.rows:dataset",
    "encoder": "hdc.encoding:encoder",
    "loader": "loading.batches:loader",
    "loaders": "loading.batches:loaders",
    "manifest": "store.reader:manifest",
    "mixup": "augment.mixing:mixup",
    "morphism": "morphism:",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'batchmill' has no attribute {name!r}")
    globals()[name] = resolve_name(f"batchmill.{_HOMES[name]}")
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
