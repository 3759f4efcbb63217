"""Config of the kinds that read a user's own data: `table`, `images`, `arrays` and `torchvision`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    field_validator,
    model_validator,
)

from batchmill.config.fields import Integer, Model, Name, Text, choices
from batchmill.config.part_names import in_usual_order
from batchmill.config.sources import ClassNames, Source
from batchmill.config.spec import IMAGES_OR_FEATURES, Outline, local_path
from batchmill.config.torchvision_sets import TORCHVISION_SETS

MAX_SIDE = 1 << 14


def _one_or_named(path: Any) -> Any:
    """Checked by hand, since an error about a union would list the faults of both forms."""
    if isinstance(path, list):
        raise ValueError("must be one path, or paths by name as in `{train: a.csv, test: b.csv}`; found a list")
    if isinstance(path, Mapping):
        return in_usual_order(TypeAdapter(Annotated[dict[Name, Text], Field(min_length=1)]).validate_python(path))
    return TypeAdapter(Text).validate_python(path)


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"Python knows no encoding {name!r}; usual ones are cp1252, latin-1 and utf-16") from None
    return name


def _grey_or_colour(channels: int) -> int:
    if channels not in (1, 3):
        raise ValueError(f"must be 1 for grey or 3 for colour; found {channels}")
    return channels


class OwnFiles(Source):
    """A source whose `path` is one file, archive or folder, or one for each part."""

    path: Annotated[Any, PlainValidator(_one_or_named)] = None
    classes: ClassNames | None = None

    @property
    def named_paths(self) -> list[str]:
        """The keys of `path`, in the order of the job's inputs."""
        return list(self.path) if isinstance(self.path, dict) else []

    def local_paths(self) -> dict[str, Path]:
        if isinstance(self.path, dict):
            return {f"path.{name}": local_path(path) for name, path in self.path.items()}
        return super().local_paths()

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | ({"paths": self.named_paths} if self.named_paths else {})

    def outline(self) -> Outline:
        return Outline(self.CONTENT, tuple(self.named_paths))


class Table(OwnFiles):
    CONTENT: ClassVar[str] = "features"
    kind: Literal["table"] = "table"
    label: Text
    group: Text | None = None
    drop: Annotated[list[Text], BeforeValidator(lambda v: v if isinstance(v, list) else [v])] = Field(
        default_factory=list
    )
    encoding: Annotated[Text, AfterValidator(_text_encoding)] = "utf-8"
    decimal: Literal[".", ","] | None = None
    sheet: Text | None = None


class Pixels(Model):
    """How decoded images become rows."""

    size: (
        Annotated[
            list[Annotated[Integer, Field(ge=1, le=MAX_SIDE)]],
            Field(min_length=2, max_length=2),
            BeforeValidator(lambda size: size if isinstance(size, list) else [size, size]),
        ]
        | None
    ) = None
    crop: bool = False
    channels: Annotated[Integer, AfterValidator(_grey_or_colour)] | None = None
    background: Annotated[Integer, Field(ge=0, le=255)] = 255

    @model_validator(mode="after")
    def _crop_has_size(self) -> Self:
        if self.crop and not self.size:
            raise ValueError("`crop` needs a `size`")
        return self


class Images(Pixels, OwnFiles):
    CONTENT: ClassVar[str] = "images"
    kind: Literal["images"] = "images"


class Arrays(OwnFiles):
    CONTENT: ClassVar[str] = IMAGES_OR_FEATURES
    kind: Literal["arrays"] = "arrays"
    names: dict[Name, Text] = Field(default_factory=dict)
    content: Literal["images", "features"] | None = None
    channels_last: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _flat_paths(cls, section: Any) -> Any:
        """`{train: {x: a.npy}}` is `{x_train: a.npy}`."""
        if not isinstance(section, Mapping) or not isinstance(section.get("path"), Mapping):
            return section
        flat: dict[str, Any] = {}
        for key, value in section["path"].items():
            flat |= (
                {f"{role}_{key}": file for role, file in value.items()} if isinstance(value, Mapping) else {key: value}
            )
        return {**section, "path": flat}

    def outline(self) -> Outline:
        return Outline(self.content or self.CONTENT, ())


class Torchvision(Pixels, Source):
    """Without `path` or a list in `download`, torchvision downloads the files itself."""

    CONTENT: ClassVar[str] = "images"
    kind: Literal["torchvision"] = "torchvision"
    name: Text
    options: dict[Text, bool | int | str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _own_download(cls, section: Any) -> Any:
        if not isinstance(section, Mapping) or not isinstance(section.get("download"), bool):
            return section
        if section["download"] == bool(section.get("path")):
            raise ValueError("give either `path`, or `download: true`, which saves under the `downloads` folder")
        return {**section, "download": None}

    @field_validator("name")
    @classmethod
    def _known_name(cls, name: str) -> str:
        for known in TORCHVISION_SETS:
            if known.lower() == re.sub("[-_ ]", "", name).lower():
                return known
        raise ValueError(
            f"{name!r} is no classification data set that is read; {choices(name, sorted(TORCHVISION_SETS))}"
        )

    @model_validator(mode="after")
    def _one_location(self) -> Self:
        if self.path and self.download:
            raise ValueError("give either `path` or `download`")
        return self

    @model_validator(mode="after")
    def _usable_options(self) -> Self:
        ours = {"root", "download", "transform", "target_transform", "transforms", "loader", "what", "compat"}
        if taken := sorted(ours.union(*TORCHVISION_SETS[self.name].values()) & set(self.options)):
            raise ValueError(f"`options` cannot hold {', '.join(taken)}, which batchmill sets for each part")
        if self.name == "EMNIST" and "split" not in self.options:
            raise ValueError(
                "EMNIST needs `options: {split: NAME}`, one of byclass, bymerge, balanced, letters, digits and mnist"
            )
        return self

    def parameters(self) -> dict[str, Any]:
        return {**super().parameters(), "options": dict(sorted(self.options.items()))}

    def outline(self) -> Outline:
        return Outline(self.CONTENT, tuple(TORCHVISION_SETS[self.name]))
