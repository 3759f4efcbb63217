"""Hypervectors as the .pt files that the training code of Yu et al., arXiv 2202.04805, loads."""

import tempfile
from pathlib import Path

import numpy as np
import torch

from batchmill.hdc.encoding import ITEM_MEMORY, packing_of
from batchmill.store.reader import Artifact


def write(artifact: Artifact, folder: Path) -> None:
    """The RFF encoders give their elements, so `rff-hdc` gives 0 and 1. `linear-hdc` gives -1 and 1."""
    settings = artifact.manifest["encoder"]
    bipolar = settings["name"] == "linear-hdc"
    packing = packing_of(settings if bipolar else {**settings, "name": "rff-gvsa"})
    memory = torch.from_numpy(artifact.array(ITEM_MEMORY).astype(np.float32))
    torch.save(2 * memory - 1 if bipolar else memory, folder / "item_mem.pt")
    for part in artifact.parts:
        packed = artifact.array(f"{part}/x")
        with tempfile.TemporaryFile(dir=folder) as file:  # as floats, the rows may be larger than memory
            buffer = np.empty((max(1, (1 << 20) // packing.width), packing.width), np.float32)
            for start in range(0, len(packed), len(buffer)):
                rows = np.arange(start, min(start + len(buffer), len(packed)))
                packing.unpack(packed, rows, buffer)
                file.write(buffer[: len(rows)].data)
            file.flush()
            x = np.memmap(file, np.float32, "r+", shape=(len(packed), packing.width))
            torch.save(torch.from_numpy(x), folder / f"{part}_hd.pt")
        torch.save(torch.tensor(artifact.array(f"{part}/y")), folder / f"y_{part}.pt")
