from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from graph_samples import imported, state, write

from batchmill.baselines import gcnn


@pytest.mark.parametrize("picks", [1, 5])
def test_any_best_pick_counts_and_chance_is_exact(picks):
    scores = [[3.0, 1, 3, 0, 2, 1, 1], [5.0, 6], [0.0, 1, 2, 3, 4, 5, 6, 7]]
    counts = torch.tensor([len(own) for own in scores])
    batch = SimpleNamespace(scores=torch.cat([*map(torch.tensor, scores)]), num_candidates=counts)
    logits = gcnn.padded(torch.tensor([0.0, 1, 9, 2, 3, 4, 5, 1, 0, 7, 6, 5, 4, 3, 2, 1, 0]), counts)
    found, chance = gcnn.hits(logits, batch, picks)
    assert found.tolist() == [True, picks == 5, False]
    expected = [np.mean([max(own) in drawn for drawn in combinations(own, min(picks, len(own)))]) for own in scores]
    np.testing.assert_allclose(chance, expected, rtol=1e-6)


def test_it_learns_a_rule_that_only_the_edges_show(tmp_path):
    """In these made-up samples the best candidate is the one whose constraint has the largest first feature."""
    for seed in range(130):
        order = np.random.RandomState(seed).permutation(8)
        sample = state(seed, 8, 8, 8, edge_index=np.stack([order, np.arange(8)]), candidates=np.arange(8))
        sample.variables[:], sample.scores = 0, np.exp(sample.constraints[order, 0])
        sample.chosen = int(sample.scores.argmax())
        write(tmp_path / "samples" / ("train" if seed < 100 else "test") / f"{seed}.pkl", sample)
    path = imported(tmp_path / "samples", tmp_path / "a.h5")
    scores = gcnn.evaluate(path, "train", "test", 6, 0)
    assert (scores["random_at_1"], scores["random_at_5"]) == pytest.approx((1 / 8, 5 / 8))
    assert scores["accuracy_at_5"] >= scores["accuracy_at_1"] > 0.6
    assert gcnn.evaluate(path, "train", "test", 1, 3) == gcnn.evaluate(path, "train", "test", 1, 3)
