"""Config of the `split` kind."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from batchmill.config.fields import ClassRef, Integer, Model, Name, Real, Seed, Text, choices
from batchmill.config.part_names import WHOLE, in_usual_order
from batchmill.config.spec import IMAGES_OR_FEATURES, Derived, Outline
from batchmill.errors import BatchmillError

Classes = Annotated[list[ClassRef], Field(min_length=1)]


class Part(Model):
    """Which rows one part takes. Without `size`, `fraction` or `folds`, it takes all that is left."""

    source: Name | None = Field(None, alias="from")
    size: Annotated[Integer, Field(gt=0)] | None = None
    fraction: Annotated[Real, Field(gt=0, le=1)] | None = None
    folds: Annotated[Integer, Field(ge=2)] | None = None
    fold: Annotated[Integer, Field(ge=0)] | None = None
    classes: Classes | None = None
    stratify: bool | None = None

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if sum(amount is not None for amount in (self.size, self.fraction, self.folds)) > 1:
            raise ValueError("give only one of `size`, `fraction` and `folds`")
        if (self.folds is None) != (self.fold is None):
            raise ValueError("`folds` and `fold` go together, as in `folds: 5, fold: 0`")
        if self.folds is not None and self.fold is not None and self.fold >= self.folds:
            raise ValueError(f"`fold` counts from 0 to {self.folds - 1}; found {self.fold}")
        return self

    @property
    def takes_rest(self) -> bool:
        return self.size is None and self.fraction is None and self.folds is None


class Split(Derived):
    kind: Literal["split"] = "split"
    seed: Seed = 0
    stratify: bool = True
    keep_groups: bool | None = None  # by default, if the user named the groups in the source
    drop_duplicates: bool = False
    groups: Annotated[dict[Text, Classes], Field(min_length=1)] | None = None
    parts: dict[Name, Part] = Field(min_length=1)

    @field_validator("parts")
    @classmethod
    def _fixed_order(cls, parts: dict[str, Part]) -> dict[str, Part]:
        return in_usual_order(parts)

    def stratifies(self, part: Part) -> bool:
        return self.stratify if part.stratify is None else part.stratify

    def by_source(self, available: Sequence[str]) -> dict[str, dict[str, Part]]:
        """The parts, in the order of their names, under the part of the parent that each draws from."""
        drawing: dict[str, dict[str, Part]] = {}
        for name, part in sorted(self.parts.items()):
            source = part.source or next((usual for usual in (name, "train", WHOLE) if usual in available), "train")
            if source not in available:
                raise BatchmillError(
                    f"parts.{name}.from: {self.parent} has no part {source!r}; {choices(source, available)}"
                )
            drawing.setdefault(source, {})[name] = part
        return drawing

    def outline(self, parent: Outline) -> Outline:
        if parent.content not in ("images", "features", IMAGES_OR_FEATURES, "levels", "hypervectors"):
            raise BatchmillError(f"from: {self.parent} holds {parent.content}; `split` takes rows that have a class")
        if parent.fitted:
            raise BatchmillError(
                f"from: {self.parent} holds values that were fitted on some of its rows, so splitting it would "
                "leak them into the new parts; split first and fit below the split, or give `quantize` a `range`"
            )
        for source, parts in self.by_source(parent.parts).items() if parent.parts else ():
            for (first, a), (second, b) in combinations(parts.items(), 2):
                if clash := self._clash(a, b):
                    raise BatchmillError(f"parts.{second}: it and {first} both draw from {source} and {clash}")
        return replace(parent, parts=tuple(self.parts))

    def _clash(self, a: Part, b: Part) -> str | None:
        if a.takes_rest and b.takes_rest and not (a.classes and b.classes):
            return "take all that is left; give one a `size` or `fraction`"
        if a.folds and b.folds:
            if (a.folds, self.stratifies(a)) != (b.folds, self.stratifies(b)):
                return "would overlap; give them the same `folds` and `stratify`"
            if a.fold == b.fold:
                return f"are fold {a.fold}; give them different folds"
        return None
