import subprocess
import sys

import numpy as np
import pytest
import torch
from samples import pixels, stored, write_source
from torch.utils.data import ConcatDataset, DataLoader, Subset, default_collate

import batchmill
from batchmill import BatchmillError

X = pixels(50, 3, 40, 40)
IMAGES = torch.tensor(X).float() / 255


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_source(tmp_path_factory.mktemp("loading") / "a.h5", train=X, test=X[:7] // 2)


def rows_of(batches):
    return torch.cat([x for x, _ in batches])


@pytest.mark.parametrize(
    "index",
    [
        3,
        -1,
        np.int32(4),
        torch.tensor(5),
        slice(10, 20),
        slice(None, None, 7),
        slice(9, 2),
        [4, -2, 4],
        [],
        np.arange(50) < 5,
    ],
)
def test_indexing_is_like_a_tensors(path, index):
    x, y = batchmill.dataset(path, "train")[index]
    assert (x.dtype, y.dtype) == (torch.float32, torch.int64)
    assert torch.equal(x, IMAGES[index])
    assert torch.equal(y, (torch.arange(50) % 3)[index])


@pytest.mark.parametrize("index", [50, -51, [0, 50], [-51], [0.5], [[0]], np.array([2**64 - 1], "u8")])
def test_a_wrong_index_is_an_index_error(path, index):
    with pytest.raises(IndexError):
        batchmill.dataset(path, "train")[index]


def test_attributes(path):
    test = batchmill.dataset(path, "test")
    assert (len(test), test.classes, test.labels.tolist()) == (7, ["a", "b", "c"], [0, 1, 2, 0, 1, 2, 0])
    np.testing.assert_array_equal(test.ids, np.arange(50, 57), strict=True)
    assert torch.equal(test.collate([test[0], test[2]])[0], test[[0, 2]][0])
    with pytest.raises(BatchmillError, match="no part 'val'; its parts are train, test"):
        batchmill.dataset(path, "val")


def test_a_stock_dataloader_takes_it_in_every_usual_way(path):
    train = batchmill.dataset(path, "train")
    for batches in (
        DataLoader(train, 16),
        DataLoader(train, 16, collate_fn=train.collate),
        DataLoader(train, 16, collate_fn=lambda samples: default_collate(samples[::-1][::-1])),
        DataLoader(train, 16, collate_fn=lambda samples: [torch.stack(c) for c in zip(*samples, strict=True)]),
        DataLoader(ConcatDataset([Subset(train, range(20)), Subset(train, range(20, 50))]), 16),
        DataLoader(Subset(train, range(50)), 16, num_workers=1),
    ):
        assert torch.equal(rows_of(batches), IMAGES)


def test_by_default_a_loader_gives_the_rows_as_stored(path):
    batches = batchmill.loader(path, "train", batch_size=16)
    assert isinstance(batches, DataLoader)
    assert [len(y) for _, y in batches] == [16, 16, 16, 2]
    assert torch.equal(rows_of(batches), IMAGES)
    assert torch.equal(rows_of(batchmill.loader(path, "train", 16, drop_last=True)), IMAGES[:48])


def test_each_pass_is_the_next_epoch_and_no_global_generator_moves(path):
    def shuffled(**options):
        return batchmill.loader(path, "train", 16, shuffle=True, **options)

    state, batches = torch.get_rng_state(), shuffled(seed=5)
    first, second = rows_of(batches), rows_of(batches)
    assert torch.equal(first.unique(dim=0), IMAGES.unique(dim=0))
    assert torch.equal(second, rows_of(shuffled(seed=5, epoch=1, num_workers=1)))
    assert not torch.equal(first, second)
    assert not torch.equal(second, rows_of(shuffled(seed=6)))
    batches.set_epoch(0)
    assert torch.equal(first, rows_of(batches))
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_workers_give_the_same_batches(demo, context):
    plain = batchmill.loader(demo / "demo-hdc.h5", "val", 32, shuffle=True)
    options = {"num_workers": 2, "multiprocessing_context": context, "persistent_workers": True}
    workers = batchmill.loader(demo / "demo-hdc.h5", "val", 32, shuffle=True, **options)
    for _ in range(2):
        assert torch.equal(rows_of(workers), rows_of(plain))


def test_a_sampler_decides_the_rows(path):
    assert torch.equal(rows_of(batchmill.loader(path, "train", 2, sampler=[9, 1, 9])), IMAGES[[9, 1, 9]])
    assert torch.equal(rows_of(batchmill.loader(path, "train", batch_sampler=[[3], [2, 1]])), IMAGES[[3, 2, 1]])


@pytest.mark.parametrize(
    "keep", [lambda x: x, lambda x: x[1:], lambda x: x.numpy()[1:], lambda x: x.detach().flatten()]
)
def test_a_batch_is_never_overwritten_while_anything_refers_to_it(path, keep):
    kept = [keep(x) for x, _ in batchmill.loader(path, "train", 10)]
    for number, batch in enumerate(kept):
        np.testing.assert_array_equal(batch, keep(IMAGES[10 * number : 10 * number + 10]))


def test_dead_batches_are_reused_and_writing_to_one_changes_nothing(path):
    batches = batchmill.loader(path, "train", 10)
    assert len({x.zero_().data_ptr() + y.zero_().sum().item() for x, y in batches}) == 2
    assert torch.equal(rows_of(batches), IMAGES)


def test_normalising_uses_the_train_part_or_the_given_numbers(path):
    mean, std = IMAGES.mean((0, 2, 3), keepdim=True), IMAGES.std((0, 2, 3), correction=0, keepdim=True)
    test = rows_of(batchmill.loader(path, "test", 4, normalize=True))
    torch.testing.assert_close(test, (torch.tensor(X[:7] // 2) / 255 - mean) / std)
    given = rows_of(batchmill.loader(path, "train", 4, normalize=([0.1, 0.2, 0.3], 0.7)))
    assert torch.equal(given, (IMAGES - torch.tensor([0.1, 0.2, 0.3])[:, None, None]) / torch.tensor([[[0.7]]]))
    for wrong in (([1, 2], 1), (0, 0), 0.5):
        with pytest.raises(BatchmillError, match="normalize"):
            batchmill.loader(path, normalize=wrong)


def test_features_and_levels(demo, tmp_path):
    table = write_source(tmp_path / "f.h5", train=np.array([[1, 5], [3, 5]], "f4"), test=np.array([[5, 6]], "f4"))
    assert batchmill.dataset(table, "test")[0][0].tolist() == [5, 6]
    assert batchmill.dataset(table, "test", normalize=True)[0][0].tolist() == [3, 1]
    levels = rows_of(batchmill.loader(demo / "demo-levels.h5", "val", 64))
    np.testing.assert_array_equal(levels.numpy(), stored(demo / "demo-levels.h5", "val/x"), strict=True)


def test_loaders_shuffle_and_drop_rows_of_train_alone(path):
    loaders = batchmill.loaders(path, batch_size=4, drop_last=True)
    train = rows_of(loaders["train"])
    assert len(train) == 48
    assert not torch.equal(train, IMAGES[:48])
    assert torch.equal(rows_of(loaders["test"]), batchmill.dataset(path, "test")[:][0])


def test_reading_a_manifest_imports_neither_torch_nor_numba(path):
    code = "import batchmill, sys; batchmill.manifest(sys.argv[1]); print({'torch', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "set()\n"


@pytest.mark.parametrize(("shape", "axes"), [((3, 4, 3), (0, 2, 3)), ((5, 2), (0,))])
def test_float_rows_with_more_axes_are_normalised_by_channel_or_by_feature(tmp_path, shape, axes):
    x = (np.random.RandomState(0).randn(20, *shape).T + np.arange(shape[0])[:, None]).T.astype("f4")
    found, _ = batchmill.dataset(write_source(tmp_path / "a.h5", train=x), normalize=True)[:]
    np.testing.assert_allclose(found, (x - x.mean(axes, keepdims=True)) / x.std(axes, keepdims=True), atol=1e-5)
