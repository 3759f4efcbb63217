"""A manifest as text for people."""

import json

from batchmill.store.reader import Artifact

_CLASSES_SHOWN = 30


def summary(artifact: Artifact) -> str:
    manifest = artifact.manifest
    row = artifact.array(f"{artifact.parts[0]}/x")
    parameters = {key: value for key, value in manifest["parameters"].items() if key not in ("credit", "classes")}
    facts = [
        (
            "file",
            f"{artifact.path}, {artifact.path.stat().st_size:,} bytes, format {manifest['format_version']}",
        ),
        ("kind", manifest["kind"]),
        (
            "content",
            f"{manifest['content']}, stored as {row.dtype} {' x '.join(map(str, row.shape[1:]))} a row",
        ),
        ("parameters", json.dumps(parameters, ensure_ascii=False) if parameters else None),
        ("credit", manifest.get("credit")),
        ("parent", manifest.get("parent")),
        *(("raw file", f"{file['sha256']}  {file['name']}") for file in manifest.get("files", [])),
        ("digest", manifest["digest"]),
    ]
    lines = [f"{label:<11}{_printable(text)}" for label, text in facts if text]
    return "\n".join([*lines, "", *_counts(artifact)])


def _counts(artifact: Artifact) -> list[str]:
    parts, classes = artifact.manifest["parts"].values(), artifact.manifest["classes"]
    rows = [["", *artifact.parts], ["rows", *(f"{part['rows']:,}" for part in parts)]]
    for number, name in enumerate(classes[:_CLASSES_SHOWN]):
        rows.append([f"  {number} {_printable(name)}", *(f"{part['class_counts'][number]:,}" for part in parts)])
    if len(classes) > _CLASSES_SHOWN:
        rows.append([f"  and {len(classes) - _CLASSES_SHOWN} more classes", *("" for _ in parts)])
    if all("clipped" in part for part in parts):
        rows.append(["clipped values", *(f"{part['clipped']:,}" for part in parts)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([label.ljust(first), *(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))])
        for label, *cells in rows
    ]


def _printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
