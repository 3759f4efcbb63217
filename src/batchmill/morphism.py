"""Edit a network's description, and carry its weights over to the edited network.

A description is a dict whose `layers` are dicts with an `id`, a `type` and the ids of their `input` layers.

>>> network = {"layers": [{"id": 0, "type": "input", "input": []}, {"id": 1, "type": "conv", "input": [0]}]}
>>> batchmill.morphism.successors(network, 0).convolution, batchmill.morphism.fresh_id(network)
(True, 2)
"""

from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import nn

Layer = MutableMapping[str, Any]
Network = Mapping[str, Sequence[Layer]]


class Successors(NamedTuple):
    layers: list[Layer]
    single: bool  # there is exactly one
    convolution: bool  # and it is a convolution


def successors(network: Network, layer_id: int, *, merges: bool = True) -> Successors:
    """The layers that read a layer. `merges=False` passes over merge layers, and counts `dense` as a convolution."""
    layers = [layer for layer in network["layers"] if layer_id in layer["input"]]
    if not merges:
        layers = [layer for layer in layers if layer["type"] != "merge"]
    single = len(layers) == 1
    return Successors(layers, single, single and layers[0]["type"] in (("conv",) if merges else ("conv", "dense")))


def replace_input(layers: Iterable[Layer], old: int, new: int) -> None:
    """Make these layers read the layer `new` wherever they read `old`."""
    for layer in layers:
        layer["input"] = [int(new) if source == old else source for source in layer["input"]]


def fresh_id(network: Network) -> int:
    """An id above all that are in use."""
    return int(max((layer["id"] for layer in network["layers"]), default=-1)) + 1


@dataclass
class Inheritance:
    """Names from the two state dicts."""

    copied: list[str] = field(default_factory=list)  # whole or in part
    resized: list[str] = field(default_factory=list)  # those of `copied` of which only the overlap was
    skipped: list[str] = field(default_factory=list)  # of the new model, which keep their values
    unused: list[str] = field(default_factory=list)  # of the old model


def inherit_weights(old: nn.Module, new: nn.Module) -> Inheritance:
    """Copy parameters and buffers of the same name from `old` into `new`.

    Where a size differs, the leading slice that both have is copied, and the rest keeps its initial values.
    """
    source, report = old.state_dict(), Inheritance()
    for name, target in new.state_dict().items():
        value = source.get(name)
        if not (_holds_values(value) and _holds_values(target) and source[name].ndim == target.ndim):
            report.skipped.append(name)
            continue
        overlap = tuple(slice(min(sizes)) for sizes in zip(source[name].shape, target.shape, strict=True))
        target[overlap].copy_(source[name][overlap])
        report.copied.append(name)
        if source[name].shape != target.shape:
            report.resized.append(name)
    report.unused = sorted(source.keys() - report.copied)
    return report


def _holds_values(entry: object) -> bool:
    return isinstance(entry, torch.Tensor) and not nn.parameter.is_lazy(entry)
