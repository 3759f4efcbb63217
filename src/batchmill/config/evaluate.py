"""Config of `evaluate`."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from batchmill.config.fields import Integer, Model, Name, Seed, choices, listed
from batchmill.config.spec import Outline
from batchmill.errors import BatchmillError


class Training(Model):
    dataset: Name
    train: Name = "train"
    test: Name = "test"
    epochs: Annotated[Integer, Field(ge=1)] | None = None  # by default, the baseline's own

    def check_fits(self, outline: Outline) -> None:
        """If it does not, the error starts with the key at fault."""
        if outline.content == "cells":
            raise BatchmillError(f"dataset: {self.dataset} is a table of cells; evaluate a `predictor` made from it")
        for key, part in (("train", self.train), ("test", self.test)):
            if outline.parts and part not in outline.parts:
                raise BatchmillError(f"{key}: {self.dataset} has no part {part!r}; {choices(part, outline.parts)}")


class Trial(Training):
    """One job."""

    seed: Seed

    @property
    def label(self) -> str:
        """What tells it from the other trials of its data set. No name holds a `~`."""
        return f"{self.train}~{self.test}~{self.epochs or 'default'}~{self.seed}"


class Evaluation(Training):
    """One item of `evaluate`."""

    seeds: Annotated[list[Seed], Field(min_length=1), BeforeValidator(listed)] = Field(default_factory=lambda: [0])

    def trials(self, dataset: str) -> list[Trial]:
        """Those on one of the data sets that it stands for."""
        settings = {"dataset": dataset, "train": self.train, "test": self.test, "epochs": self.epochs}
        return [Trial.check({**settings, "seed": seed}) for seed in self.seeds]


def in_full(item: Any) -> Any:
    return item if isinstance(item, Mapping) else {"dataset": item}
