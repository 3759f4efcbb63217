"""ISOLET: 617 features of a spoken letter, as UCI's text files or as an `isolet.pkl`."""

from string import ascii_uppercase

import numpy as np

from batchmill.config.sources import Isolet
from batchmill.errors import BatchmillError
from batchmill.sources.build import Parsed, Rows
from batchmill.sources.layouts import ISOLET_PARTS
from batchmill.sources.numbers import checked_labels, numeric, read_table
from batchmill.sources.unpack import RawFile
from batchmill.unpickling import unpickle

FEATURES = 617
LETTERS = len(ascii_uppercase)


def parse(spec: Isolet, files: dict[str, RawFile]) -> Parsed:
    if all(role in files for role in ISOLET_PARTS.values()):
        return list(ascii_uppercase), {part: _from_text(files[role]) for part, role in ISOLET_PARTS.items()}
    return list(ascii_uppercase), _from_pickle(files["isolet.pkl"])


def _from_text(file: RawFile) -> Rows:
    table = read_table(file, FEATURES + 1, delimiter=",")
    return Rows([table[:, :-1]], checked_labels(table[:, -1], file.name, rows=len(table), first=1, last=LETTERS) - 1)


def _from_pickle(file: RawFile) -> dict[str, Rows]:
    content = unpickle(file.data, file.name)
    if not isinstance(content, list | tuple) or len(content) != 4:
        raise BatchmillError(f"{file.name} should hold train rows, train labels, test rows and test labels")
    train_x, train_y, test_x, test_y = (numeric(item, file.name) for item in content)
    first = int(LETTERS in train_y or LETTERS in test_y)  # labels count from 0, unless UCI's 1 to 26 were kept
    parts = {}
    for part, x, y in (("train", train_x, train_y), ("test", test_x, test_y)):
        if x.shape[1:] != (FEATURES,):
            raise BatchmillError(f"{file.name}: the {part} rows should be N x {FEATURES}, and have shape {x.shape}")
        labels = checked_labels(y, f"{file.name} ({part})", rows=len(x), first=first, last=first + LETTERS - 1)
        parts[part] = Rows([x.astype(np.float32)], labels - first)
    return parts
