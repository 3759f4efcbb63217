"""Config of the `nasbench101` kind."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from batchmill.config.fields import Integer, Model, Seed
from batchmill.config.part_names import WHOLE
from batchmill.config.sources import Source
from batchmill.config.spec import Outline


class Synthetic(Model):
    """The true cells up to a size, with made-up metrics."""

    vertices: Annotated[Integer, Field(ge=2, le=7)] = 5
    seed: Seed = 0


class Nasbench101(Source):
    CONTENT: ClassVar[str] = "cells"
    kind: Literal["nasbench101"] = "nasbench101"
    synthetic: Synthetic | None = None
    cells: Annotated[Integer, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _one_location(self) -> Self:
        if (self.path is not None) + bool(self.download) + (self.synthetic is not None) != 1:
            raise ValueError("give one of `path`, `download` and `synthetic`")
        if len(self.download) > 1:
            raise ValueError("`download` takes one file; list its mirrors under that entry's `urls`")
        return self

    def outline(self) -> Outline:
        return Outline(self.CONTENT, (WHOLE,))
