"""Tell from its name what an array is, and of which part: `x_train`, `test_labels`, or `y` in `val.npz`."""

import logging
import re
from collections.abc import Sequence

from batchmill.arrays.files import Stored, arrays_in
from batchmill.config.fields import choices
from batchmill.config.own_data import Arrays
from batchmill.config.part_names import WHOLE, in_usual_order, part_in, usual_part
from batchmill.errors import BatchmillError
from batchmill.sources.gathering import File

log = logging.getLogger(__name__)

ROLES = {
    **dict.fromkeys(("x", "data", "features", "image", "images", "imgs", "inputs", "rows"), "x"),
    **dict.fromkeys(("y", "label", "labels", "target", "targets"), "y"),
    **dict.fromkeys(("group", "groups"), "group"),
}


def by_part(spec: Arrays, found: Sequence[Sequence[File]]) -> dict[str, dict[str, Stored]]:
    """For each part its `x`, its `y` and perhaps its `group`. `found` holds the files at each path."""
    keyed = [
        (spec.named_paths[number] if spec.named_paths else None, len(own) == 1, array)
        for number, own in enumerate(found)
        for file in own
        if len(own) == 1 or file.suffix in (".npy", ".npz")
        for array in arrays_in(file)
    ]
    keys, several = [array.key for *_, array in keyed], len({array.file for *_, array in keyed}) > 1
    for wanted, key in spec.names.items():
        if key not in keys:
            raise BatchmillError(f"names.{wanted}: there is no array {key!r}; {choices(key, keys)}")
    renamed = {key: wanted for wanted, key in spec.names.items()}
    parts: dict[str, dict[str, Stored]] = {}
    for given, alone, array in keyed:
        role, part = _parsed(renamed.get(array.key, array.key))
        if given and alone and not array.member and _parsed(given)[0]:
            role, part = _parsed(given)
        elif given:
            if (own := usual_part(part or "")) and own != (usual_part(given) or given):
                raise BatchmillError(f"path.{given}: {array.name} is named as another part; give that file as `path`")
            part = given
        if not role:
            log.info("Passed over %s, whose name is not that of rows, labels or groups", array.name)
            continue
        part = part or (part_in("/".join(array.file.steps)) if several else None) or WHOLE
        if (other := parts.setdefault(part, {}).setdefault(role, array)) is not array:
            raise BatchmillError(f"{other.name} and {array.name} could both be {role} of the part {part}; rename one")
    needed = ["x", "y", *["group"] * any("group" in roles for roles in parts.values())]
    for part, roles in (parts or {WHOLE: {}}).items():
        if missing := [role if part == WHOLE else f"{role}_{part}" for role in needed if role not in roles]:
            raise BatchmillError(
                f"{spec.path or 'the download'} has no array {' or '.join(missing)}, "
                f"only: {', '.join(keys) or 'none'}. "
                f"If it has another name, give that, as in `names: {{{missing[0]}: arr_0}}`"
            )
    return in_usual_order(parts)


def _parsed(name: str) -> tuple[str | None, str | None]:
    """The role and the part that a name spells. Only `x_` and `y_` can be followed by an unusual part."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", name)]
    roles = [ROLES[word] for word in words if word in ROLES]
    if not roles:
        joined = re.fullmatch(r"([xy])([a-z]+)", name.lower())
        return (joined[1], usual_part(joined[2])) if joined and usual_part(joined[2]) else (None, None)
    role = max(roles, key=["x", "group", "y"].index)  # `image_labels` are labels
    if part := part_in("_".join(words)):
        return role, part
    if unusual := re.fullmatch(r"(?i:[xy]|group)_([^\W_][\w.+-]*)", name):
        return role, None if unusual[1].lower() in ROLES else unusual[1]
    return (None, None) if {"name", "names"} & set(words) else (role, None)
