"""Write arrays of rows and labels as an artifact."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from batchmill.arrays.files import Stored
from batchmill.arrays.roles import by_part
from batchmill.arrays.rows import content_of, rows_of
from batchmill.config.own_data import Arrays
from batchmill.duplicates import Part
from batchmill.errors import BatchmillError
from batchmill.sources.classes import Texts, grouped, numbered, text_of
from batchmill.sources.gathering import gathered
from batchmill.sources.writing import checksums, write_source


def build_arrays(spec: Arrays, paths: Sequence[Path], output: Path) -> None:
    with gathered(paths, output) as found:
        arrays = by_part(spec, found)
        x = {part: rows_of(spec, roles["x"]) for part, roles in arrays.items()}
        first, roles = next(iter(arrays.items()))
        for part, own in x.items():
            if (own.shape[1:], own.dtype) != (x[first].shape[1:], x[first].dtype):
                one, other = (f"{a.name} is {a.header()[1]} {a.header()[0]}" for a in (roles["x"], arrays[part]["x"]))
                raise BatchmillError(f"the parts' rows differ: {one}, and {other}")

        def texts(role: str) -> dict[str, Texts]:
            return {part: _texts(own[role], x[part].shape[0]) for part, own in arrays.items()}

        classes, y = numbered(_named(texts("y"), spec.classes), spec.classes)
        parts, facts = {part: Part(x[part], {"y": y[part]}) for part in x}, {}
        if "group" in roles:
            facts["grouped_by"] = "group"
            for part, group in grouped(texts("group")).items():
                parts[part].columns["group"] = group
        files = checksums(spec, paths, [array.file for own in arrays.values() for array in own.values()])
        write_source(spec, output, parts, files=files, content=content_of(spec, roles["x"]), classes=classes, **facts)


def _texts(array: Stored, rows: int) -> Texts:
    """Whole numbers or text, as a list, a column or one-hot rows."""
    if (shape := array.header()[0])[0] != rows:
        raise BatchmillError(
            f"{array.name} has the shape {shape}, and there are {rows:,} rows; it needs one value each"
        )
    values = array.whole().reshape(rows, -1)
    if values.shape[1] > 1:
        if values.dtype.kind in "SU" or not (((values == 1).sum(1) == 1) & ((values != 0).sum(1) == 1)).all():
            raise BatchmillError(f"{array.name} has the shape {shape}; it must hold one value a row, or be one-hot")
        values = values.argmax(1)
    distinct, firsts, codes = np.unique(values.reshape(-1), return_index=True, return_inverse=True)
    names = [v.decode(errors="backslashreplace") if isinstance(v, bytes) else v for v in distinct.tolist()]
    for name, row in zip(names, firsts, strict=True):
        if not text_of(name) or (isinstance(name, float) and not name.is_integer()):
            raise BatchmillError(f"{array.name}: row {row} (counting from 0) is {name!r}, and no name or whole number")
    return Texts([*map(text_of, names)], codes)


def _named(labels: dict[str, Texts], classes: list[str] | None) -> dict[str, Texts]:
    """Labels that are not among `classes` may be positions in it."""
    found, positions = {n for own in labels.values() for n in own.names}, dict(enumerate(map(text_of, classes or ())))
    if found <= {*positions.values()} or not found <= {*map(str, positions)}:
        return labels
    return {part: Texts([positions[int(name)] for name in own.names], own.codes) for part, own in labels.items()}
