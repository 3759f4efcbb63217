"""Config of the `branching` kind."""

from typing import ClassVar, Literal

from batchmill.config.sources import Source
from batchmill.config.spec import Outline


class Branching(Source):
    CONTENT: ClassVar[str] = "graphs"
    kind: Literal["branching"] = "branching"
    invalid: Literal["error", "skip"] = "error"

    def outline(self) -> Outline:
        return Outline(self.CONTENT, ())
