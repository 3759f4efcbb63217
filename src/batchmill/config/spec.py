"""What every kind of data set can say about itself before anything is built."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field

from batchmill.config.fields import Model, Name

PACKAGE_PREFIX = "package:"
IMAGES_OR_FEATURES = "images or features"  # the content of a source whose files decide which


@dataclass(frozen=True)
class Outline:
    """What a data set will hold: enough to check the data sets below it."""

    content: str  # images, features, levels, hypervectors, cells, predictor or graphs
    parts: tuple[str, ...]  # empty if the files decide
    fitted: bool = False

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> Self:
        """What an artifact does hold. A job checks against it what only the files could tell."""
        return cls(manifest["content"], tuple(manifest["parts"]))


class Spec(Model):
    """One entry of `datasets`."""

    # Keys that say where the input lies. They do not decide the bytes, so they stay out of the manifest.
    LOCATIONS: ClassVar[set[str]] = set()

    kind: str

    def parameters(self) -> dict[str, Any]:
        """The settings that decide the artifact, with defaults filled in."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"kind", *self.LOCATIONS})

    def local_paths(self) -> dict[str, Path]:
        """The user's files and folders that this data set reads, by key."""
        return {}


class Root(Spec):
    """A data set that is not made from another."""

    def outline(self) -> Outline:
        raise NotImplementedError


class Derived(Spec):
    """A data set made from another."""

    LOCATIONS: ClassVar[set[str]] = {"parent"}

    parent: Name = Field(alias="from")

    def outline(self, parent: Outline) -> Outline:
        """What it makes of `parent`. If it cannot follow it, the error starts with the key at fault."""
        raise NotImplementedError


def local_path(text: str) -> Path:
    """A path from the config. `package:` names data that ships with batchmill."""
    if text.startswith(PACKAGE_PREFIX):
        return Path(__file__).parents[1] / text.removeprefix(PACKAGE_PREFIX)
    return Path(text).expanduser()
