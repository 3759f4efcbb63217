"""Lay the user's config over the built-in one, and check the whole."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from batchmill.config.branching import Branching
from batchmill.config.fields import Model, Name, Text, choices
from batchmill.config.hdc import Hdc
from batchmill.config.milp import Milp
from batchmill.config.nasbench101 import Nasbench101
from batchmill.config.own_data import Arrays, Images, Table, Torchvision
from batchmill.config.predictor import Predictor
from batchmill.config.quantize import Quantize
from batchmill.config.sources import Cifar, Idx, Isolet, Ucihar
from batchmill.config.spec import Derived, Outline, Root
from batchmill.config.split import Split
from batchmill.errors import BatchmillError

KINDS: dict[str, type[Root | Derived]] = {
    "idx": Idx,
    "cifar": Cifar,
    "isolet": Isolet,
    "ucihar": Ucihar,
    "table": Table,
    "images": Images,
    "arrays": Arrays,
    "torchvision": Torchvision,
    "split": Split,
    "quantize": Quantize,
    "hdc": Hdc,
    "nasbench101": Nasbench101,
    "predictor": Predictor,
    "branching": Branching,
    "milp": Milp,
}

# A patch that sets one of these keys drops the built-in values of those that cannot stand beside it.
_DISPLACES = {
    "path": ("download",),
    "download": ("path",),
    "size": ("fraction", "folds", "fold"),
    "fraction": ("size", "folds", "fold"),
    "folds": ("size", "fraction"),
    "groups": ("groups",),
}


def _no_braces(folder: str) -> str:
    if set(folder) & set("{}"):
        raise ValueError("must not hold { or }, which Snakemake takes for a wildcard")
    return folder


class Settings(Model):
    """The top level of a config file."""

    results: Annotated[Text, AfterValidator(_no_braces)] = "results"
    downloads: Text = "resources"
    build: Annotated[list[Name], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = Field(
        default_factory=list
    )
    datasets: dict[Name, dict[Any, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Config:
    """A config that has passed every check that needs no data."""

    results: str
    downloads: str
    build: list[str]
    datasets: dict[str, Root | Derived]

    def lineage(self, name: str) -> list[str]:
        """A data set and all above it, ending with its source."""
        chain = [name]
        while isinstance(spec := self.datasets[chain[-1]], Derived):
            where = f"datasets.{chain[-1]}.from"
            if spec.parent not in self.datasets:
                raise BatchmillError(f"{where}: no data set {spec.parent!r}; {choices(spec.parent, self.datasets)}")
            if spec.parent in chain:
                raise BatchmillError(f"{where}: the links are circular: {' -> '.join([*chain, spec.parent])}")
            chain.append(spec.parent)
        return chain

    def outline(self, name: str) -> Outline:
        """What a data set will hold. It is an error if a link above it does not fit."""
        *derived, source = self.lineage(name)
        root = self.datasets[source]
        assert isinstance(root, Root)
        outline = root.outline()
        for step in reversed(derived):
            spec = self.datasets[step]
            assert isinstance(spec, Derived)
            try:
                outline = spec.outline(outline)
            except BatchmillError as error:
                raise BatchmillError(f"datasets.{step}.{error}") from None
        return outline


def load_config(built_in: Mapping[str, Any], user: Mapping[str, Any]) -> Config:
    """An entry of the user's with a `kind` replaces the built-in one; one without a `kind` patches it."""
    base, own = Settings.check(built_in), Settings.check(user)
    settings = base.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
    entries = dict(base.datasets)
    for name, entry in own.datasets.items():
        entries[name] = entry if "kind" in entry else _patched(entries.get(name, {}), entry)
    datasets = {name: _spec(name, entry) for name, entry in entries.items()}
    config = Config(settings.results, settings.downloads, settings.build, datasets)
    for name in config.build:
        if name not in datasets:
            raise BatchmillError(f"build: no data set {name!r}; {choices(name, datasets)}")
    for name in (*own.datasets, *config.build):  # a built-in entry that no longer fits matters only if it is built
        config.outline(name)
    return config


def _patched(base: Mapping[Any, Any], patch: Mapping[Any, Any]) -> dict[Any, Any]:
    displaced = {other for key in patch if patch[key] is not None for other in _DISPLACES.get(key, ())}
    merged = {key: value for key, value in base.items() if key not in displaced}
    for key, value in patch.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _patched(merged[key], value) if nested else value
    return merged


def _spec(name: str, entry: Mapping[Any, Any]) -> Root | Derived:
    kind = entry.get("kind")
    if kind is None:
        raise BatchmillError(
            f"datasets.{name}.kind: this key is required, as no built-in data set is called {name!r}; "
            f"allowed: {', '.join(KINDS)}"
        )
    if str(kind) not in KINDS:
        raise BatchmillError(f"datasets.{name}.kind: unknown kind {kind!r}; {choices(kind, KINDS)}")
    return KINDS[kind].check(entry, "datasets", name)
