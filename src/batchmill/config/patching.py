"""Change some keys of an entry, as a user's patch and a sweep do."""

from collections.abc import Mapping
from typing import Any

# A patch that sets one of these keys drops the old values of those that cannot stand beside it.
_DISPLACES = {
    "path": ("download",),
    "download": ("path",),
    "size": ("fraction", "folds", "fold"),
    "fraction": ("size", "folds", "fold"),
    "folds": ("size", "fraction"),
    "groups": ("groups",),
    "sweep": ("sweep",),
    "problem": ("instances",),
    "instances": ("problem",),
}


def patched(base: Mapping[Any, Any], patch: Mapping[Any, Any]) -> dict[Any, Any]:
    """Keys are matched as text, as YAML reads the part `172` as a number and `"172"` as a name."""
    displaced = {other for key in patch if patch[key] is not None for other in _DISPLACES.get(key, ())}
    merged = {key: value for key, value in base.items() if key not in displaced}
    if patch.get("family", base.get("family")) != base.get("family"):  # each family has sizes of its own
        merged = {}
    spellings = {str(key): key for key in merged}
    for written, value in patch.items():
        key = spellings.get(str(written), written)
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = patched(merged[key], value) if nested else value
    return merged
