import pytest
import torch
from torch import nn

from batchmill import morphism


@pytest.fixture
def network():
    layers = [(0, "input", []), (1, "conv", [0]), (7, "dense", [1]), (3, "merge", [1, 7, 1])]
    return {"layers": [{"id": number, "type": kind, "input": inputs} for number, kind, inputs in layers]}


@pytest.mark.parametrize(
    ("layer", "merges", "expected"),
    [
        (0, True, ([1], True, True)),
        (1, True, ([7, 3], False, False)),
        (1, False, ([7], True, True)),
        (7, True, ([3], True, False)),
        (7, False, ([], False, False)),
    ],
)
def test_successors(network, layer, merges, expected):
    layers, single, convolution = morphism.successors(network, layer, merges=merges)
    assert ([layer["id"] for layer in layers], single, convolution) == expected


def test_a_fresh_layer_is_wired_in(network):
    morphism.replace_input(network["layers"][3:], 1, morphism.fresh_id(network))
    assert [layer["input"] for layer in network["layers"]] == [[], [0], [1], [8, 7, 8]]


def test_a_widened_model_inherits_the_overlap():
    old = nn.ModuleDict({"conv": nn.Conv2d(3, 4, 3), "norm": nn.BatchNorm2d(2), "gone": nn.Linear(1, 1, bias=False)})
    new = nn.ModuleDict({"conv": nn.Conv2d(3, 6, 3), "norm": nn.BatchNorm2d(2), "head": nn.Linear(6, 2, bias=False)})
    old["norm"].running_mean += 5
    initial = new["conv"].weight.clone()
    report = morphism.inherit_weights(old, new)
    assert torch.equal(new["conv"].weight, torch.cat([old["conv"].weight, initial[4:]]))
    assert new["norm"].running_mean.tolist() == [5, 5]
    assert report.resized == ["conv.weight", "conv.bias"]
    assert (report.skipped, report.unused) == (["head.weight"], ["gone.weight"])
    assert [*report.copied, *report.skipped] == list(new.state_dict())
