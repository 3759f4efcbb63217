"""What the writer and the reader agree on. docs/artifacts.md describes it for other programs."""

import hashlib
import json
from typing import Any

import numpy as np

FORMAT_VERSION = 1
ALIGNMENT = 64
BLOCK_BYTES = 4 << 20  # moved at once
MANIFEST_ATTRIBUTE = "manifest"

Manifest = dict[str, Any]


def to_json(manifest: Manifest) -> str:
    """The manifest's one spelling. Keys are not sorted, because the order of parts and groups has meaning."""
    return json.dumps(manifest, separators=(",", ":"), allow_nan=False)


def dtype_name(dtype: np.dtype[Any]) -> str:
    """`uint8`, `float32` and so on, or `S32` for fixed-length bytes."""
    return f"S{dtype.itemsize}" if dtype.kind == "S" else dtype.name


def digest_of(manifest: Manifest) -> str:
    """A hash of all else in the manifest, which holds a hash of each array."""
    described = {key: value for key, value in manifest.items() if key != "digest"}
    return hashlib.sha256(to_json(described).encode()).hexdigest()
