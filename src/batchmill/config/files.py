"""Read config files as Snakemake does, but name the line of a fault, and refuse a key that is written twice."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from batchmill.errors import BatchmillError

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_configs(files: Iterable[str | Path]) -> dict[str, Any]:
    """Each file, JSON or YAML, is merged into those before it."""
    merged: dict[str, Any] = {}
    for file in files:
        content = _parsed(Path(file))
        if not isinstance(content, Mapping):
            raise BatchmillError(f"{file} must hold keys and values, such as `build: [mnist]`")
        _merge(merged, content)
    return merged


def _parsed(file: Path) -> Any:
    with suppress(ValueError):
        return json.loads(file.read_bytes())
    try:
        with file.open("rb") as stream:
            _refuse_repeated_keys(yaml.compose(stream, _LOADER), set())
            stream.seek(0)
            return yaml.load(stream, _LOADER)
    except yaml.YAMLError as error:
        raise BatchmillError(f"{file} is not valid YAML: {error}") from None


def _refuse_repeated_keys(node: yaml.Node | None, visited: set[int]) -> None:
    """PyYAML would silently keep the last."""
    if not isinstance(node, yaml.CollectionNode) or id(node) in visited:
        return
    visited.add(id(node))
    keys = set()
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ((None, item) for item in node.value):
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            if key.value in keys:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is repeated", problem_mark=key.start_mark)
            keys.add(key.value)
        _refuse_repeated_keys(value, visited)


def _merge(base: dict[str, Any], patch: Mapping[str, Any]) -> None:
    for key, value in patch.items():
        if isinstance(value, Mapping):
            base[key] = dict(base[key]) if isinstance(base.get(key), Mapping) else {}
            _merge(base[key], value)
        else:
            base[key] = value
