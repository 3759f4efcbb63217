import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import pixels, write_source
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional

import batchmill
from batchmill import Augment, BatchmillError
from batchmill.augment.draws import draw
from batchmill.loading.pixels import gather, render, render_mixed, scales_of

ALL = Augment(flip=True, translate=2, cutout=3)


@pytest.fixture
def path(tmp_path):
    return write_source(tmp_path / "a.h5", train=pixels(40, 3, 6, 7), test=pixels(9, 3, 6, 7, seed=1))


def by_torchvision(image, draws, mean, deviation):
    flipped, down, right, *holes = draws.tolist()
    x = torch.from_numpy(image.copy())
    x = functional.horizontal_flip(x) if flipped else x
    x = functional.affine(x, 0.0, [right, down], 1.0, [0.0, 0.0]).float().div(255)
    x = functional.normalize(x, mean.tolist(), deviation.tolist())
    for top, bottom, left, end in np.reshape(holes, (-1, 4)).astype(int):
        x[:, top:bottom, left:end] = 0
    return x


@given(
    shape=st.tuples(st.integers(1, 4), st.integers(1, 40), st.integers(1, 150)),
    augment=st.builds(Augment, st.booleans(), st.integers(0, 90), st.integers(0, 20), st.integers(0, 3)),
    seed=st.integers(0, 1000),
)
def test_each_pixel_equals_torchvisions(shape, augment, seed):
    x, rows = pixels(5, *shape, seed=seed), np.array([4, 0, 0, 2])
    x.flags.writeable = False
    mean, deviation = np.random.RandomState(seed).uniform(0.1, 1, (2, shape[0])).astype("f4")
    draws, scales = draw(augment, np.uint64(seed), range(4), *shape[1:]), scales_of(shape[0], (mean, deviation))
    expected = torch.stack([by_torchvision(x[row], own, mean, deviation) for row, own in zip(rows, draws, strict=True)])
    out = np.full((4, *shape), np.nan, "f4")
    render(x, rows, scales, draws, out)
    np.testing.assert_array_equal(out, expected)
    partners = np.random.RandomState(seed).permutation(4)
    render_mixed(x, rows, scales, draws, partners, 0.3, out)
    np.testing.assert_array_equal(out, 0.3 * expected + (1 - 0.3) * expected[partners])


def test_every_byte_is_normalised_exactly_for_any_mean_and_deviation():
    x, out = np.tile(np.arange(256, dtype="u1"), (1, 5000, 1, 1)), np.empty((1, 5000, 1, 256), "f4")
    mean, deviation = (10 ** np.random.RandomState(0).uniform(-4, 2, (2, 5000))).astype("f4")
    gather(x, np.array([0]), scales_of(5000, (mean, deviation)), out)
    np.testing.assert_array_equal(
        out, functional.normalize(torch.from_numpy(x).float().div(255), [*mean], [*deviation])
    )


@pytest.mark.parametrize("side", [16, 5])
def test_the_draws_are_distributed_as_in_the_original_script(side):
    draws = draw(Augment(True, 4, side), np.uint64(1), range(200_000), 32, 20)
    assert draws[:, 0].mean() == pytest.approx(0.5, abs=0.005)
    for axis in (1, 2):
        shares = np.bincount(draws[:, axis] + 4) / len(draws)
        np.testing.assert_allclose(shares, [1 / 16, *[1 / 8] * 7, 1 / 16], atol=0.004)
    for at, length in ((3, 32), (5, 20)):
        edges, counts = np.unique(draws[:, at : at + 2], axis=0, return_counts=True)
        expected = np.clip(np.arange(length)[:, None] + [-side / 2, side / 2], 0, length).astype(int)
        np.testing.assert_array_equal(edges, expected)
        np.testing.assert_allclose(counts / len(draws), 1 / length, atol=0.003)
    assert abs(np.corrcoef(draws[:, [0, 1, 2, 3, 5]].T) - np.eye(5)).max() < 0.01


def test_an_images_draws_follow_its_place_and_not_the_batch_size(path):
    def epoch(size):
        return torch.cat([x for x, _ in batchmill.loader(path, "train", size, shuffle=True, augment=ALL)])

    assert torch.equal(epoch(7), epoch(40))


def test_mixup_mixes_the_augmented_images_with_one_weight(path):
    plain, y = next(iter(batchmill.loader(path, "train", 40, augment=ALL, normalize=True)))
    mixing = batchmill.loader(path, "train", 40, augment=Augment(True, 2, 3, mixup=1.0), normalize=True)
    x, y_a, y_b, lam = next(iter(mixing))
    rest = (x - lam * plain) / (1 - lam)
    partners = torch.cdist(rest.flatten(1), plain.flatten(1)).argmin(1)
    torch.testing.assert_close(rest, plain[partners], atol=1e-3, rtol=0)
    assert sorted(partners.tolist()) == list(range(40)) != partners.tolist()
    assert torch.equal(y_a, y)
    assert torch.equal(y_b, y[partners])
    assert next(iter(mixing))[3] != lam


def test_mixup_takes_any_batch_on_its_own_device():
    x, y = torch.eye(6), torch.arange(6)
    mixed, y_a, y_b, lam = batchmill.mixup(x, y, 0.4, seed=3)
    torch.testing.assert_close(mixed, lam * x[y_a] + (1 - lam) * x[y_b])
    assert batchmill.mixup(x, y, 0.4, seed=3)[3] == lam
    assert torch.equal(batchmill.mixup(x, y, 0)[0], x)
    assert batchmill.mixup(x.to("meta"), y.to("meta"))[0].is_meta
    weights = [batchmill.mixup(x, y, 0.5)[3] for _ in range(3000)]
    assert (np.mean(weights), np.var(weights)) == pytest.approx((0.5, 1 / 8), abs=0.03)


def test_a_transform_is_drawn_for_each_image_and_touches_no_global_generator(path):
    def states():
        return torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()

    before, plain = states(), batchmill.dataset(path)[:][0]
    x, again = (next(iter(batchmill.loader(path, "train", 40, transform=v2.RandomHorizontalFlip())))[0] for _ in "ab")
    flipped = (x != plain).flatten(1).any(1)
    assert 10 < flipped.sum() < 30
    assert torch.equal(x[flipped], plain[flipped].flip(-1))
    assert torch.equal(x, again)
    assert states() == before


def test_normalising_comes_after_a_transform(path):
    x, _ = next(iter(batchmill.loader(path, "test", 9, transform=v2.CenterCrop(4), normalize=(0.5, 0.25))))
    assert torch.equal(x, (v2.CenterCrop(4)(batchmill.dataset(path, "test")[:][0]) - 0.5) / 0.25)


@pytest.mark.parametrize("wrong", [{"translate": 0.125}, {"cutout": True}, {"mixup": -1}, {"flip": 0.5}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(BatchmillError, match=next(iter(wrong))):
        Augment(**wrong)


def test_only_images_are_edited_but_any_floats_are_mixed(demo):
    with pytest.raises(BatchmillError, match="holds hypervectors; this edits images"):
        batchmill.loader(demo / "demo-hdc.h5", augment=ALL)
    x, _, _, lam = next(iter(batchmill.loader(demo / "demo-hdc.h5", "train", 8, augment=Augment(mixup=1.0))))
    assert 0 < lam < 1
    assert not torch.equal(x, x.round())
