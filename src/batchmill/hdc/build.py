"""Encode every part of a data set."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from batchmill.config.hdc import MAX_DIM, Hdc
from batchmill.config.spec import Outline
from batchmill.errors import BatchmillError
from batchmill.hdc.encoding import ITEM_MEMORY, POSITION_KEYS, Encoder, channels_and_positions
from batchmill.hdc.memory import linear_keys, linear_memory, read_memory, rff_memory
from batchmill.parallel import ordered_map
from batchmill.store.reader import Artifact
from batchmill.store.writer import Stream, create, derived


def build_hdc(spec: Hdc, parent_path: Path, output: Path, threads: int = 1) -> None:
    parent = Artifact(parent_path)
    spec.outline(Outline.of(parent.manifest))
    shape = parent.array(f"{parent.parts[0]}/x").shape[1:]
    _, positions = channels_and_positions(shape)
    levels = 2 ** parent.manifest["quantizer"]["bits"] if "quantizer" in parent.manifest else 256
    memory = _item_memory(spec, levels)
    dim = memory.shape[1]
    if dim < positions:
        raise BatchmillError(
            f"dim: {dim} is below the {positions} features per channel of {spec.parent}, so positions would "
            f"collide; use {positions} or more"
        )
    arrays = {ITEM_MEMORY: memory}
    if spec.encoder == "linear-hdc":
        arrays[POSITION_KEYS] = linear_keys(positions, dim, spec.seed)
    settings = {"name": spec.encoder, "dim": dim, "order": spec.group_order, "input_shape": list(shape)}
    manifest = derived(parent.manifest, spec.kind, spec.parameters(), content="hypervectors", encoder=settings)
    if file := spec.local_paths().get("item_memory"):
        manifest["files"] = [{"name": file.name, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}]
    encoder = Encoder(manifest, arrays)
    row_bytes = encoder.packing.row_bytes
    with create(output, manifest) as artifact:
        for name, array in arrays.items():
            artifact.add(name, array)
        for part in parent.parts:
            columns = parent.columns(part)
            blocks = ordered_map(encoder.encode, parent.blocks(part, row_bytes), threads)
            artifact.add_part(part, Stream((len(columns["y"]), row_bytes), np.uint8, blocks), columns)


def _item_memory(spec: Hdc, levels: int) -> NDArray[np.uint8]:
    if file := spec.local_paths().get("item_memory"):
        memory = read_memory(file, levels, spec.group_order)
        dim = memory.shape[1]
        if dim != spec.parameters().get("dim", dim):
            raise BatchmillError(f"dim: it is {spec.dim}, but {file} has {dim} dimensions; leave `dim` out")
        if dim > MAX_DIM:
            raise BatchmillError(f"{file} has {dim} dimensions, and the limit is {MAX_DIM}")
        return memory
    if spec.encoder == "linear-hdc":
        return linear_memory(levels, spec.dim, spec.seed)
    return rff_memory(levels, spec.dim, spec.gamma, spec.group_order, spec.seed)
