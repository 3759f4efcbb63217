"""The items and the classes of a torchvision data set, in an order that no directory listing decides."""

from collections import Counter
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.config.own_data import Torchvision
from batchmill.errors import BatchmillError
from batchmill.sources.classes import Texts, numbered

Item = Path | int  # an image's file, or its index in the data set
Labels = NDArray[np.int64]

_UNSORTED = ("INaturalist", "Omniglot", "SUN397")  # torchvision takes their files as the directory lists them


def labelled(spec: Torchvision, parts: Mapping[str, Any]) -> tuple[list[str], dict[str, list[Item]], dict[str, Labels]]:
    """The class names, and each part's items and labels."""
    pairs = {part: _pairs(spec, part, dataset) for part, dataset in parts.items()}
    items = {part: [item for item, _ in own] for part, own in pairs.items()}
    if spec.name == "Omniglot":  # each part numbers its own characters from 0
        folders = {part: Texts.of("/".join(Path(str(i)).parts[-3:-1]) for i in own) for part, own in items.items()}
        classes, y = numbered(folders)
        return classes, items, y
    y = {part: np.array([label for _, label in own], np.int64) for part, own in pairs.items()}
    return _names(next(iter(parts.values())), max(int(own.max()) for own in y.values()) + 1), items, y


def in_memory(dataset: Any) -> bool:
    """Whether it holds all its images in one array, `data`."""
    return len(getattr(getattr(dataset, "data", None), "shape", ())) > 2


def _pairs(spec: Torchvision, part: str, dataset: Any) -> list[tuple[Item, Any]]:
    pairs: list[tuple[Item, Any]]
    if in_memory(dataset):
        labels = np.asarray(dataset.targets if hasattr(dataset, "targets") else dataset.labels)
        pairs = list(enumerate(labels.reshape(len(labels), -1)[:, 0].tolist()))  # QMNIST has more columns
    else:
        fetched = (fetch(spec, dataset, index) for index in range(len(dataset)))
        pairs = [(image if isinstance(image, Path) else at, label) for at, (image, label) in enumerate(fetched)]
    if not pairs or not all(isinstance(label, Integral) and int(label) >= 0 for _, label in pairs):
        raise BatchmillError(f"the part {part} of {spec.name} has no images, or not one class for each")
    return sorted(pairs) if spec.name in _UNSORTED else pairs


def fetch(spec: Torchvision, dataset: Any, index: int) -> tuple[Any, Any]:
    try:
        image, label = dataset[index]
    except Exception as error:  # each reader fails in its own way
        raise BatchmillError(f"torchvision could not read image {index} of {spec.name}: {error}") from None
    return image, label.item() if hasattr(label, "item") else label


def _names(dataset: Any, count: int) -> list[str]:
    """Numbers stand in where it has no names, and tell apart names that repeat, such as ImageNet's two cranes."""
    given = getattr(dataset, "classes", None) or getattr(dataset, "categories", None)
    names = [name if isinstance(name, str) else name[0] for name in given or getattr(dataset, "class_to_idx", ())]
    if len(names) < count:
        return [str(number) for number in range(count)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} {number}" for number, name in enumerate(names)]
