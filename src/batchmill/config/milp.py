"""Config of the `milp` kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, field_validator, model_validator

from batchmill.config.fields import Integer, Model, Name, Real, Seed, Text, choices
from batchmill.config.part_names import in_usual_order
from batchmill.config.spec import Outline, Root, local_path

# Raise this with any change that gives an instance other samples, or packs them in another way. Solved instances
# are kept by it, not by a hash of the code, so that an edit which changes nothing costs nobody hours of solving.
GENERATOR_VERSION = 2
SHARD_FOLDER = "shards"  # beside the artifacts

Count = Annotated[Integer, Field(ge=1)]


class Family(Model):
    """A kind of random instance. The defaults are the training sizes of Gasse et al., arXiv 1906.01629."""

    family: str


class SetCover(Family):
    rows: Annotated[Integer, Field(ge=2)] = 500
    columns: Count = 1000
    density: Annotated[Real, Field(gt=0, le=1)] = 0.05
    max_cost: Count = 100

    @property
    def entries(self) -> int:
        return round(self.rows * self.columns * self.density)

    @model_validator(mode="after")
    def _dense_enough(self) -> Self:
        if self.entries < (least := max(self.rows, 2 * self.columns)):
            raise ValueError(
                f"`density` {self.density} gives {self.entries} entries, and {least} are needed to cover each row "
                "once and use each column twice; raise it"
            )
        return self


class Auction(Family):
    items: Annotated[Integer, Field(ge=2)] = 100
    bids: Count = 500
    add_item_probability: Annotated[Real, Field(ge=0, lt=1)] = 0.7


class Facilities(Family):
    customers: Count = 100
    facilities: Count = 100
    ratio: Annotated[Real, Field(ge=1, le=1e6)] = 5.0


class IndependentSet(Family):
    nodes: Count = 500
    affinity: Count = 4

    @model_validator(mode="after")
    def _enough_nodes(self) -> Self:
        if self.affinity >= self.nodes:
            raise ValueError(f"`affinity` must be below `nodes`, which is {self.nodes}; found {self.affinity}")
        return self


FAMILIES: dict[str, type[Family]] = {
    "setcover": SetCover,
    "cauctions": Auction,
    "facilities": Facilities,
    "indset": IndependentSet,
}


def _of_its_family(section: Any) -> Any:
    if not isinstance(section, Mapping):
        raise ValueError(f"must hold keys and values, as in {{family: setcover, rows: 500}}; found {section!r}")
    family = section.get("family")
    if str(family) not in FAMILIES:
        found = "`family` is required" if family is None else f"unknown `family` {family!r}"
        raise ValueError(f"{found}; {choices(family, FAMILIES)}")
    return FAMILIES[str(family)].model_validate(section)


Problem = Annotated[SerializeAsAny[Family], BeforeValidator(_of_its_family)]


class Origin(Model):
    """Where instances come from: a random family, or a folder of files."""

    problem: Problem | None = None
    instances: Text | None = None

    @model_validator(mode="after")
    def _at_most_one(self) -> Self:
        if self.problem and self.instances:
            raise ValueError("give either `problem` or `instances`, not both")
        return self


class MilpPart(Origin):
    size: Count


class Solving(Model):
    """What decides the samples of an instance, other than the seed."""

    expert_probability: Annotated[Real, Field(gt=0, le=1)] = 1.0
    candidates: Literal["unfixed", "fractional"] = "unfixed"
    node_limit: Annotated[Integer, Field(ge=1, lt=2**63)] = 500
    root_cuts: bool = True


class Milp(Solving, Origin, Root):
    kind: Literal["milp"] = "milp"
    seed: Seed = 0
    parts: dict[Name, MilpPart] = Field(min_length=1)
    shard_size: Count = 250
    patience: Count = 200
    credit: str | None = None

    @field_validator("parts")
    @classmethod
    def _fixed_order(cls, parts: dict[str, MilpPart]) -> dict[str, MilpPart]:
        return in_usual_order(parts)

    @model_validator(mode="after")
    def _has_instances(self) -> Self:
        for name in self.parts:
            if not (self.origin(name).problem or self.origin(name).instances):
                raise ValueError(f"give `problem` or `instances`, here or in the part {name}")
        return self

    def origin(self, part: str) -> Origin:
        own = self.parts[part]
        return own if own.problem or own.instances else self

    def solving(self) -> Solving:
        return Solving(**{key: getattr(self, key) for key in Solving.model_fields})

    def shards(self, part: str) -> list[int]:
        """How many samples each of a part's jobs makes."""
        size = self.parts[part].size
        return [min(self.shard_size, size - start) for start in range(0, size, self.shard_size)]

    def folders(self) -> dict[str, Path]:
        """The folder of each part that takes its instances from files."""
        return {part: local_path(folder) for part in self.parts if (folder := self.origin(part).instances)}

    def parameters(self) -> dict[str, Any]:
        unused = {"kind": True, "instances": True, "patience": True, "parts": {"__all__": {"instances"}}}
        return self.model_dump(mode="json", exclude_none=True, exclude=unused)  # type: ignore[arg-type]

    def local_paths(self) -> dict[str, Path]:
        return {
            f"parts.{part}.instances" if self.parts[part].instances else "instances": folder
            for part, folder in self.folders().items()
        }

    def outline(self) -> Outline:
        return Outline("graphs", tuple(self.parts))
