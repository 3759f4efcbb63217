"""Config of the `predictor` kind."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidatorFunctionWrapHandler, field_serializer, field_validator, model_validator

from batchmill.config.fields import Integer, Model, Name, Real, Seed, choices
from batchmill.config.part_names import in_usual_order
from batchmill.config.spec import Derived, Outline
from batchmill.errors import BatchmillError

PUBLISHED = "published"
PUBLISHED_PARTS = ("172", "334", "860", "91-172", "91-334", "91-860", "denoise-91", "denoise-80", "all")

Accuracy = Annotated[Real, Field(ge=0, le=1)]


class Part(Model):
    """How many cells one part takes. Without `size` or `fraction`, it takes all that is left."""

    size: Annotated[Integer, Field(gt=0)] | None = None
    fraction: Annotated[Real, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if self.size and self.fraction:
            raise ValueError("give only one of `size` and `fraction`")
        return self

    @property
    def takes_rest(self) -> bool:
        return self.size is None and self.fraction is None


class Predictor(Derived):
    kind: Literal["predictor"] = "predictor"
    seed: Seed = 0
    parts: dict[Name, Part] = Field(min_length=1)  # empty for `published`; a union would garble the paths in errors
    epochs: Literal[4, 12, 36, 108] = 108
    label: Literal["first", "mean"] = "first"
    same_run: bool = True
    diverged_below: Accuracy = 0.2
    diverged: Literal["drop", "keep", "mean"] = "drop"
    min_accuracy: Accuracy = 0.0
    fit_on: Name = "train"
    mean: Accuracy | None = None
    std: Annotated[Real, Field(ge=1e-9, le=1)] | None = None

    @field_validator("parts", mode="wrap")
    @classmethod
    def _drawn_or_published(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> dict[str, Part]:
        if value == PUBLISHED:
            return {}
        if isinstance(value, str):
            raise ValueError(f"must be `{PUBLISHED}`, or parts such as {{train: {{size: 172}}, test: {{}}}}")
        parts: dict[str, Part] = in_usual_order(validate(value))
        if len(rest := [name for name, part in parts.items() if part.takes_rest]) > 1:
            raise ValueError(f"{rest[0]} and {rest[1]} both take all that is left; give one a `size` or `fraction`")
        return parts

    @field_serializer("parts", mode="wrap")
    def _as_written(self, parts: dict[str, Part], serialize: Any) -> Any:
        return serialize(parts) if parts else PUBLISHED

    @model_validator(mode="after")
    def _both_constants(self) -> Self:
        if (self.mean is None) != (self.std is None):
            raise ValueError("`mean` and `std` go together; without them, both are fitted on the part `fit_on`")
        return self

    def parameters(self) -> dict[str, Any]:
        unused = {"fit_on": self.mean is not None, "seed": not self.parts}
        return {key: value for key, value in super().parameters().items() if not unused.get(key)}

    def outline(self, parent: Outline) -> Outline:
        if parent.content != "cells":
            raise BatchmillError(f"from: {self.parent} holds {parent.content}; `predictor` takes a `nasbench101` table")
        parts = tuple(self.parts) or PUBLISHED_PARTS
        if self.mean is None and self.fit_on not in parts:
            raise BatchmillError(
                f"fit_on: there is no part {self.fit_on!r} to fit `mean` and `std` on; {choices(self.fit_on, parts)}"
            )
        return Outline("predictor", parts, fitted=self.mean is None)
