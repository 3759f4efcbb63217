import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from batchmill import BatchmillError
from batchmill.unpickling import unpickle


@given(arrays(st.sampled_from(["u1", ">i4", "<f4", "f8", "?", "U3"]), array_shapes()), st.integers(0, 5), st.booleans())
def test_arrays_and_scalars_come_back(array, protocol, transposed):
    array = array.T if transposed else array
    found = unpickle(pickle.dumps({"x": array, "y": [np.int64(3), 1.5, "text"]}, protocol), "f")
    np.testing.assert_array_equal(found["x"], array)
    assert found["y"] == [3, 1.5, "text"]


def test_nothing_that_a_pickle_names_is_run(tmp_path):
    class Opener:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    with pytest.raises(BatchmillError, match=r"f\.pkl: .*refers to _?io\.open"):
        unpickle(pickle.dumps(Opener()), "f.pkl")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("data", [b"", b"<html>", pickle.dumps([1, 2])[:-2], pickle.dumps(np.array([None]))])
def test_damage_and_object_arrays_are_refused(data):
    with pytest.raises(BatchmillError, match=r"f\.pkl: cannot read"):
        unpickle(data, "f.pkl")
