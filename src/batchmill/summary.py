"""A manifest in words, for the console and the report."""

import json
from collections.abc import Sequence

from batchmill.store.reader import Artifact

_LISTED = 30


def facts(artifact: Artifact) -> list[tuple[str, str]]:
    """Labels and their texts."""
    manifest, content = artifact.manifest, artifact.manifest["content"]
    if "classes" in manifest:
        x = artifact.array(f"{artifact.parts[0]}/x")
        content += f", stored as {x.dtype} {' x '.join(map(str, x.shape[1:]))} a row"
    parameters = {key: value for key, value in manifest["parameters"].items() if key not in ("credit", "classes")}
    files = [f"{file['sha256']}  {file['name']}" for file in manifest.get("files", [])]
    found = [
        ("file", f"{artifact.path}, {artifact.path.stat().st_size:,} bytes, format {manifest['format_version']}"),
        ("kind", manifest["kind"]),
        ("content", content),
        ("parameters", json.dumps(parameters, ensure_ascii=False) if parameters else None),
        ("credit", manifest.get("credit")),
        ("made with", manifest.get("decoder")),
        ("made with", ", ".join(f"{name} {version}" for name, version in manifest.get("versions", {}).items())),
        ("parent", manifest.get("parent")),
        *(("raw file", file) for file in files[:_LISTED]),
        ("raw file", f"and {len(files) - _LISTED:,} more" if len(files) > _LISTED else None),
        *((_words(key), f"{count:,}") for key, count in manifest.get("counts", {}).items()),
        ("digest", manifest["digest"]),
    ]
    return [(label, printable(text)) for label, text in found if text]


def counts(artifact: Artifact) -> list[list[str]]:
    """A table with a column for each part: its rows, those of each class, and all else that was counted."""
    parts, classes = artifact.manifest["parts"].values(), artifact.manifest.get("classes", [])
    rows = [["", *artifact.parts], ["rows", *(f"{part['rows']:,}" for part in parts)]]
    for number, name in enumerate(classes[:_LISTED]):
        rows.append([f"  {number} {printable(name)}", *(f"{part['class_counts'][number]:,}" for part in parts)])
    if len(classes) > _LISTED:
        rows.append([f"  and {len(classes) - _LISTED:,} more classes", *("" for _ in parts)])
    for key in dict.fromkeys(key for part in parts for key in part if key != "rows" and type(part[key]) is int):
        rows.append([_words(key), *(f"{part[key]:,}" if key in part else "" for part in parts)])
    return rows


def summary(artifact: Artifact) -> str:
    return f"{aligned(facts(artifact), left=2)}\n\n{aligned(counts(artifact), left=1)}"


def aligned(rows: Sequence[Sequence[str]], left: int) -> str:
    """A table as text. The first `left` columns are set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(widths[i]) if i < left else cell.rjust(widths[i]) for i, cell in enumerate(row)).rstrip()
        for row in rows
    )


def printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def _words(key: str) -> str:
    return key.replace("_", " ")
