import math

import numpy as np
import pytest
import torch
from samples import write_source

from batchmill.baselines import binary, group, linear


def test_the_binary_model_uses_signs_and_passes_gradients_up_to_its_limit():
    model = binary.BinaryClassifier(4, 1)
    model.weight.data = torch.tensor([[0.2, -1.2, 1.4, -3.0]])
    score = model(torch.tensor([[1.0, -1, 1, 1]]))
    score.backward()
    assert score.item() == 1
    assert model.weight.grad.tolist() == [[0.5, -0.5, 0, 0]]


def test_the_group_model_sums_cosines_and_rounds_for_testing():
    torch.manual_seed(0)
    model, x = group.GroupClassifier(9, 3, order=5), torch.randint(5, (4, 9)).float()
    model.weight.data = 5 * torch.rand(3, 9)
    for training, weight in ((True, model.weight), (False, model.weight.round())):
        expected = torch.cos(2 * math.pi * (x[:, None] - weight) / 5).sum(2) / 3
        torch.testing.assert_close(model.train(training)(x), expected)


def test_the_probe_learns_a_small_table_of_any_scale(tmp_path):
    x = np.random.RandomState(0).randn(120, 3) + 6 * np.eye(3)[np.arange(120) % 3]
    x = np.c_[x * [1e-4, 1, 1e4] + [0, 1000, 0], np.ones(120)].astype("f4")
    path = write_source(tmp_path / "a.h5", train=x[:60], test=x[60:])
    assert linear.evaluate(path, "train", "test", linear.EPOCHS, 0) == pytest.approx({"accuracy": 1})
