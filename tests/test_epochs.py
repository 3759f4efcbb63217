import json
from itertools import islice

import numpy as np
import pytest
import torch
from samples import pixels, write_source
from torch.utils import data
from torch.utils._pytree import tree_leaves

import batchmill
from batchmill import Augment, BatchmillError

TRAINING = {"shuffle": True, "seed": 5, "augment": Augment(True, 2, 3, mixup=1.0)}
KINDS = ["demo-split", "demo-levels", "demo-hdc", "demo-predictor-synthetic", "demo-milp"]

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*is multi-threaded")


@pytest.fixture
def path(tmp_path):
    return write_source(tmp_path / "a.h5", train=pixels(43, 3, 6, 7), val=pixels(9, 3, 6, 7, seed=1))


def plain(batches):
    return [np.asarray(leaf).tolist() for batch in batches for leaf in tree_leaves(batch)]


@pytest.mark.parametrize(
    "workers",
    [
        {"num_workers": 1, "multiprocessing_context": "fork"},
        {"num_workers": 4, "multiprocessing_context": "fork"},
        {"num_workers": 2, "multiprocessing_context": "spawn", "persistent_workers": True},
    ],
)
def test_workers_change_nothing(path, workers):
    alone, helped = (batchmill.loader(path, "train", 8, **TRAINING, **more) for more in ({}, workers))
    before = torch.get_rng_state()
    epochs = [plain(helped) for _ in range(2)]
    assert epochs == [plain(alone) for _ in range(2)]
    assert epochs[0] != epochs[1]
    assert torch.equal(torch.get_rng_state(), before)


def test_an_epoch_can_be_chosen_in_three_ways(path):
    passes, by_method, by_sampler = (batchmill.loader(path, "train", 8, **TRAINING) for _ in range(3))
    third = [plain(passes) for _ in range(3)][-1]
    by_method.set_epoch(2)
    by_sampler.sampler.set_epoch(2)
    assert third == plain(batchmill.loader(path, "train", 8, epoch=2, **TRAINING))
    assert third == plain(by_method) == plain(by_sampler)


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("taken", [0, 2, 6])
def test_a_run_resumes_in_mid_epoch(path, workers, taken):
    first = batchmill.loader(path, "train", 8, epoch=3, num_workers=workers, **TRAINING)
    batches = iter(first)
    list(islice(batches, taken))
    second = batchmill.loader(path, "train", 8, **TRAINING | {"seed": 0})
    second.load_state_dict(json.loads(json.dumps(first.state_dict())))
    second.set_epoch(3)
    assert plain(second) == plain(batches)
    assert plain(second) == plain(first)


def test_a_state_of_another_loader_is_refused(path):
    first = batchmill.loader(path, "train", 8)
    next(iter(first))
    with pytest.raises(BatchmillError, match="batch_size 8"):
        batchmill.loader(path, "train", 4).load_state_dict(first.state_dict())


def test_only_train_is_shuffled_augmented_and_cut(path):
    parts = batchmill.loaders(path, 8, augment=TRAINING["augment"], seed=5, drop_last=True, normalize=True)
    assert plain(parts["train"]) == plain(
        batchmill.loader(path, "train", 8, drop_last=True, normalize=True, **TRAINING)
    )
    assert plain(parts["val"]) == plain(batchmill.loader(path, "val", 8, normalize=True))
    assert [len(loader) for loader in parts.values()] == [5, 2]


@pytest.mark.parametrize("name", KINDS)
def test_rows_samples_and_samplers_choose_the_rows_of_every_kind(demo, name):
    path = demo / f"{name}.h5"
    rows = batchmill.dataset(path)
    assert plain(batchmill.loader(path, "train", 2, rows=[5, 1, -1])) == plain([rows[[5, 1]], rows[[-1]]])
    assert plain(batchmill.loader(path, "train", 2, sampler=[3, 0], shuffle=True)) == plain([rows[[3, 0]]])
    assert plain(batchmill.loader(path, "train", 3, rows=[4], samples=3)) == plain([rows[[4, 4, 4]]])
    assert plain(data.DataLoader(rows, 2, sampler=[3, 0])) == plain([rows[[3, 0]]])
    drawn = batchmill.loader(path, "train", 4, samples=6, epoch=1)
    assert len(drawn) == 2
    assert plain(drawn) == plain(batchmill.loader(path, "train", 4, samples=6, epoch=1)) != plain(drawn)


@pytest.mark.parametrize("name", KINDS)
def test_batches_are_delivered_to_the_device(demo, name):
    here, there = (
        tree_leaves(next(iter(batchmill.loader(demo / f"{name}.h5", "train", 5, device=device))))
        for device in (None, "meta")
    )
    assert [(x.shape, x.dtype, True) for x in here] == [(x.shape, x.dtype, x.is_meta) for x in there]


@pytest.mark.parametrize(("name", "order"), [("rff-hdc", 2), ("rff-gvsa", 2), ("rff-gvsa", 9), ("rff-gvsa", 200)])
def test_unpacking_on_a_device_equals_the_kernels(name, order):
    from batchmill.hdc.packing import Packing

    packing = Packing(name, order, 77)
    packed, expected = pixels(4, packing.row_bytes), np.empty((4, 77), "f4")
    packing.unpack(packed, np.arange(4), expected)
    np.testing.assert_array_equal(packing.unpack_on_device(torch.from_numpy(packed)), expected, strict=True)
