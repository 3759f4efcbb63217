"""Lay the user's config over the built-in one, and check the whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from batchmill.config.branching import Branching
from batchmill.config.evaluate import Evaluation, Trial, in_full
from batchmill.config.fields import Model, Name, Text, at_key, choices, listed
from batchmill.config.hdc import Hdc
from batchmill.config.milp import Milp
from batchmill.config.nasbench101 import Nasbench101
from batchmill.config.own_data import Arrays, Images, Table, Torchvision
from batchmill.config.patching import patched
from batchmill.config.predictor import Predictor
from batchmill.config.quantize import Quantize
from batchmill.config.sources import Cifar, Idx, Isolet, Ucihar
from batchmill.config.spec import Derived, Outline, Root
from batchmill.config.split import Split
from batchmill.config.sweeps import Member, expand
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


def _no_braces(folder: str) -> str:
    if set(folder) & set("{}"):
        raise ValueError("must not hold { or }, which Snakemake takes for a wildcard")
    return folder


class Settings(Model):
    """The top level of a config file."""

    results: Annotated[Text, AfterValidator(_no_braces)] = "results"
    downloads: Text = "resources"
    build: Annotated[list[Name], BeforeValidator(listed)] = Field(default_factory=list)
    evaluate: Annotated[list[Annotated[Evaluation, BeforeValidator(in_full)]], BeforeValidator(listed)] = Field(
        default_factory=list
    )
    datasets: dict[Name, dict[Any, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Config:
    """A config that has passed every check that needs no data."""

    results: str
    downloads: str
    build: list[str]
    trials: list[Trial]
    datasets: dict[str, Root | Derived]
    sweeps: dict[str, dict[str, Member]]  # the entries that stand for several data sets

    @property
    def wanted(self) -> list[str]:
        """The data sets that the default target needs, with all above them."""
        targets = (*self.build, *(trial.dataset for trial in self.trials))
        return list(dict.fromkeys(name for target in targets for name in self.lineage(target)[::-1]))

    def members(self, name: str, key: str) -> list[str]:
        """The data sets that a name stands for."""
        if name not in self.sweeps and name not in self.datasets:
            raise BatchmillError(f"{key}: no data set {name!r}; {choices(name, [*self.sweeps, *self.datasets])}")
        return list(self.sweeps.get(name, [name]))

    def swept(self, name: str) -> dict[str, Any]:
        """The values that tell a data set from the others of its sweep, if it is in one."""
        return next((members[name].swept for members in self.sweeps.values() if name in members), {})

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
            with at_key(f"datasets.{step}"):
                outline = spec.outline(outline)
        return outline


def load_config(built_in: Mapping[str, Any], user: Mapping[str, Any]) -> Config:
    """An entry of the user's with a `kind` replaces the built-in one; one without a `kind` patches it."""
    base, own = Settings.check(built_in), Settings.check(user)
    settings = base.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
    entries = dict(base.datasets)
    for name, entry in own.datasets.items():
        entries[name] = entry if "kind" in entry else patched(entries.get(name, {}), entry)
    config = Config(settings.results, settings.downloads, [], [], {}, {})
    for name, members in expand(entries).items():
        if name not in members:
            config.sweeps[name] = members
        for member_name, member in members.items():
            if member_name in config.datasets:
                raise BatchmillError(f"datasets.{member_name}: a sweep makes a data set of this name too; rename it")
            config.datasets[member_name] = _spec(member_name, member.entry)
    build = [] if own.evaluate and not own.build else settings.build  # who lists only `evaluate` wants no demo
    config.build.extend(dict.fromkeys(member for name in build for member in config.members(name, "build")))
    touched = [member for name in own.datasets for member in config.members(name, "datasets")]
    for name in (*touched, *config.build):  # a built-in entry that no longer fits matters only if it is built
        config.outline(name)
    config.trials.extend(dict.fromkeys(_trials(config, settings.evaluate)))
    return config


def _trials(config: Config, evaluations: list[Evaluation]) -> Iterator[Trial]:
    for number, evaluation in enumerate(evaluations):
        for name in config.members(evaluation.dataset, f"evaluate.{number}"):
            outline = config.outline(name)
            with at_key(f"evaluate.{number}"):
                evaluation.check_fits(outline)
            yield from evaluation.trials(name)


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
