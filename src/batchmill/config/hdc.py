"""Config of the `hdc` kind."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from batchmill.config.fields import Integer, Real, Seed, Text
from batchmill.config.spec import IMAGES_OR_FEATURES, Derived, Outline, local_path
from batchmill.errors import BatchmillError

MAX_DIM = 1 << 22


class Hdc(Derived):
    LOCATIONS: ClassVar[set[str]] = {"parent", "item_memory"}

    kind: Literal["hdc"] = "hdc"
    encoder: Literal["rff-hdc", "rff-gvsa", "linear-hdc"]
    dim: Annotated[Integer, Field(ge=1, le=MAX_DIM)] = 10000
    gamma: Annotated[Real, Field(gt=0, le=1e6)] = 0.3
    order: Annotated[Integer, Field(ge=2, le=256)] = 8
    seed: Seed = 0
    item_memory: Text | None = None

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        if "order" in self.model_fields_set and self.order != self.group_order:
            raise ValueError(f"{self.encoder} is binary; for `order` {self.order} use the encoder rff-gvsa")
        if "gamma" in self.model_fields_set and self.encoder == "linear-hdc":
            raise ValueError("linear-hdc has no `gamma`; only rff-hdc and rff-gvsa do")
        if self.item_memory and Path(self.item_memory).suffix.lower() not in (".npy", ".pt", ".pth"):
            raise ValueError(f"`item_memory` must be a .pt or .npy file; found {self.item_memory}")
        return self

    @property
    def group_order(self) -> int:
        return self.order if self.encoder == "rff-gvsa" else 2

    def parameters(self) -> dict[str, Any]:
        parameters = {**super().parameters(), "order": self.group_order}
        if self.encoder == "linear-hdc" or self.item_memory:
            del parameters["gamma"]
        if self.item_memory and "dim" not in self.model_fields_set:
            del parameters["dim"]  # the file decides
        return parameters

    def local_paths(self) -> dict[str, Path]:
        return {"item_memory": local_path(self.item_memory)} if self.item_memory else {}

    def outline(self, parent: Outline) -> Outline:
        if parent.content == "features":
            raise BatchmillError(
                f"from: {self.parent} holds floats, and `hdc` needs integer levels; put a `quantize` between them"
            )
        if parent.content not in ("images", "levels", IMAGES_OR_FEATURES):
            raise BatchmillError(f"from: {self.parent} holds {parent.content}; `hdc` takes images or levels")
        return replace(parent, content="hypervectors")
