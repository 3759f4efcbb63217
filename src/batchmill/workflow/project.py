"""A checked config, and where its results lie."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from batchmill.config.catalogue import load_config
from batchmill.errors import BatchmillError


class Project:
    """The user's config, laid over the `config.yaml` in the workflow's folder."""

    def __init__(self, workflow: str | Path, user_config: Mapping[str, Any]) -> None:
        self.config = load_config(read_configs([Path(workflow, "config.yaml")]), user_config)
        self.datasets = self.config.datasets
        self.results = os.path.normpath(os.path.expanduser(self.config.results))

    def artifact(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.results, f"{name}.h5"))


def read_configs(files: Iterable[Path]) -> dict[str, Any]:
    """Config files as Snakemake reads them: JSON or YAML, each merged into those before it."""
    merged: dict[str, Any] = {}
    for file in files:
        content = _parsed(file)
        if not isinstance(content, Mapping):
            raise BatchmillError(f"{file} must hold keys and values, such as `build: [mnist]`")
        _merge(merged, content)
    return merged


def _parsed(file: Path) -> Any:
    text = file.read_bytes()
    with suppress(ValueError):
        return json.loads(text)
    try:
        return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise BatchmillError(f"{file} is not valid YAML: {error}") from None


def _merge(base: dict[str, Any], patch: Mapping[str, Any]) -> None:
    for key, value in patch.items():
        if isinstance(value, Mapping):
            base[key] = dict(base[key]) if isinstance(base.get(key), Mapping) else {}
            _merge(base[key], value)
        else:
            base[key] = value
