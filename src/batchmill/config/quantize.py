"""Config of the `quantize` kind."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from batchmill.config.fields import Integer, Name, Real, choices
from batchmill.config.spec import IMAGES_OR_FEATURES, Derived, Outline
from batchmill.errors import BatchmillError

Bound = Annotated[Real, Field(ge=-1e38, le=1e38)]  # levels are computed in float32


class Quantize(Derived):
    kind: Literal["quantize"] = "quantize"
    bits: Annotated[Integer, Field(ge=2, le=8)] = 8
    range: Annotated[list[Bound], Field(min_length=2, max_length=2)] | None = None
    fit_on: Name = "train"

    @model_validator(mode="after")
    def _usable_range(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError(f"`range` is [low, high], with low below high; found {self.range}")
        return self

    def parameters(self) -> dict[str, Any]:
        parameters = super().parameters()
        if self.range:
            del parameters["fit_on"]
        return parameters

    def outline(self, parent: Outline) -> Outline:
        if parent.content not in ("images", "features", IMAGES_OR_FEATURES):
            raise BatchmillError(f"from: {self.parent} holds {parent.content}; `quantize` takes images or features")
        if self.range is None and parent.parts and self.fit_on not in parent.parts:
            advice = ". To keep test rows out of the fit, put a `split` between them" if len(parent.parts) == 1 else ""
            raise BatchmillError(
                f"fit_on: {self.parent} has no part {self.fit_on!r}; {choices(self.fit_on, parent.parts)}{advice}"
            )
        if self.range and parent.content == "images" and self.range[1] <= 1:
            raise BatchmillError(
                f"range: the pixels of {self.parent} run from 0 to 255, so {self.range} would clip them; "
                "write the range on that scale"
            )
        return Outline("levels", parent.parts, fitted=parent.fitted or self.range is None)
