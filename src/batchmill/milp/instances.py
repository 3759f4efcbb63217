"""One instance to solve, and the seed to solve it with."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import RandomState

from batchmill.config.milp import Family
from batchmill.errors import BatchmillError
from batchmill.milp.families import generate
from batchmill.sources.archives import gunzipped

FORMATS = (".lp", ".mps")


def key_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class File:
    path: Path
    sha256: str  # of its text, unpacked


@dataclass(frozen=True)
class Episode:
    """`key` stands for the instance and for every random choice in making and solving it."""

    origin: Family | File
    key: str

    @property
    def name(self) -> str:
        return str(self.origin.path) if isinstance(self.origin, File) else f"{self.origin.family} instance {self.key}"

    def random(self, stream: int) -> RandomState:
        return RandomState([stream, *np.frombuffer(bytes.fromhex(self.key), "<u4").tolist()])

    def program(self) -> tuple[bytes, str]:
        """The instance's text, and the suffix of its format."""
        if not isinstance(self.origin, File):
            return generate(self.origin, self.random(0)).encode(), ".lp"
        text = read_text(self.origin.path)
        if hashlib.sha256(text).hexdigest() != self.origin.sha256:
            raise BatchmillError(f"{self.name} changed while it was in use; run again")
        return text, format_of(self.origin.path)


def format_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path) -> bytes:
    return gunzipped(str(path), path.read_bytes())
