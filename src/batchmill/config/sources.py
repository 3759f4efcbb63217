"""Config of the kinds that read raw files."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from batchmill.config.fields import Model, Text
from batchmill.config.spec import Outline, Root, local_path


def _web_address(url: str) -> str:
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ValueError(f"{url!r} is no http or https address; for a local file use `path`")
    return url


def _checksum(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[0-9a-fA-F]{64}", value):
        raise ValueError(f"must be 64 hexadecimal digits in quotes, as `sha256sum` prints them; found {value!r}")
    return value.lower()


def _distinct(names: list[str]) -> list[str]:
    if repeated := sorted(name for name, count in Counter(names).items() if count > 1):
        raise ValueError(f"names {', '.join(repeated)} more than once")
    return names


ClassNames = Annotated[list[Text], Field(min_length=1), AfterValidator(_distinct)]


class Download(Model):
    """One file, and the mirrors that have it."""

    urls: list[Annotated[str, AfterValidator(_web_address)]] = Field(min_length=1)
    sha256: Annotated[str, BeforeValidator(_checksum)]

    @property
    def file(self) -> str:
        """Its place under `downloads`. The checksum keeps apart different files of one name."""
        name = PurePosixPath(unquote(urlsplit(self.urls[0]).path)).name
        return f"{self.sha256[:16]}/" + (re.sub(r"[^\w.+-]", "_", name).lstrip(".") or "download")


class Source(Root):
    """A data set read from a local `path` or from downloaded files."""

    LOCATIONS: ClassVar[set[str]] = {"path", "download"}
    CONTENT: ClassVar[str]

    path: Text | None = None
    download: list[Download] = Field(default_factory=list)
    credit: str | None = None

    @model_validator(mode="after")
    def _one_location(self) -> Self:
        if (self.path is None) == (not self.download):
            raise ValueError("give either `path` or `download`")
        return self

    def local_paths(self) -> dict[str, Path]:
        return {"path": local_path(self.path)} if self.path else {}

    def outline(self) -> Outline:
        return Outline(self.CONTENT, ("train", "test"))


class Idx(Source):
    CONTENT: ClassVar[str] = "images"
    kind: Literal["idx"] = "idx"
    classes: ClassNames | None = None


class Cifar(Source):
    CONTENT: ClassVar[str] = "images"
    kind: Literal["cifar"] = "cifar"


class Isolet(Source):
    CONTENT: ClassVar[str] = "features"
    kind: Literal["isolet"] = "isolet"


class Ucihar(Source):
    CONTENT: ClassVar[str] = "features"
    kind: Literal["ucihar"] = "ucihar"
