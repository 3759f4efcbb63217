import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from samples import assert_holds, build_own, npy_bytes, npz_bytes, pixels, stored, zip_bytes

import batchmill
from batchmill import BatchmillError
from batchmill.arrays import files as array_files
from batchmill.config.own_data import Arrays

X, Y = pixels(9, 6, 5, 3), np.arange(9) % 3
KERAS = {"x_train": X[:6], "y_train": Y[:6, None], "x_test": X[6:], "y_test": Y[6:, None]}
FIRST = X.transpose(0, 3, 1, 2)


@pytest.fixture
def arrays(tmp_path, monkeypatch):
    monkeypatch.setattr(array_files, "BLOCK_BYTES", 200)
    return lambda files, path="a.npz", **settings: build_own(tmp_path, "arrays", files, path, **settings)


def renamed(*names):
    return dict(zip(names, KERAS.values(), strict=True))


def loose(arrays):
    return {f"{name}.npy": npy_bytes(array) for name, array in arrays.items()}


TWO = {"train.npz": npz_bytes(x=X[:6], y=Y[:6]), "test.npz": npz_bytes(images=X[6:], labels=Y[6:], note=[1])}


@pytest.mark.parametrize(
    ("files", "path", "settings"),
    [
        ({"a.npz": npz_bytes(**KERAS)}, "a.npz", {}),
        ({"a.npz": npz_bytes(**renamed("train_images", "train_labels", "testX", "ytest"))}, "a.npz", {}),
        ({"a.npz": npz_bytes(**renamed(*"abcd"))}, "a.npz", {"names": dict(zip(KERAS, "abcd", strict=True))}),
        (loose(KERAS), "", {}),
        (loose(renamed("train/X", "train/y", "test/X", "test/y")), "", {}),
        (loose(renamed(*"abcd")), {name: f"{file}.npy" for name, file in zip(KERAS, "abcd", strict=True)}, {}),
        (TWO, "", {}),
        (TWO, {"train": "train.npz", "test": "test.npz"}, {}),
        ({"a.zip": zip_bytes(TWO)}, "a.zip", {}),
    ],
)
def test_usual_names_give_the_parts_with_channels_first(arrays, files, path, settings):
    output = arrays(files, path, **settings)
    assert_holds(output, {"train": (FIRST[:6], Y[:6]), "test": (FIRST[6:], Y[6:])})
    assert batchmill.manifest(output)["content"] == "images"


def test_a_part_may_list_its_files():
    spec = Arrays.check({"path": {"train": {"x": "a.npy", "y": "b.npy"}}})
    assert spec.path == {"x_train": "a.npy", "y_train": "b.npy"}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(1, 40), st.integers(1, 9), st.sampled_from(["f8", ">f4", "f2", "i8", "u1", "?"]), st.sampled_from("CF")
)
def test_features_keep_their_values(arrays, rows, columns, dtype, order):
    x, y = pixels(rows, columns).astype(dtype, order), np.zeros(rows, int)
    assert_holds(arrays({"a.npz": npz_bytes(x=x, y=y)}), {"all": (x.astype("f4"), y)})


@pytest.mark.parametrize(
    ("x", "settings", "expected"),
    [
        (X[..., 0], {}, FIRST[:, :1]),
        (FIRST, {}, FIRST),
        (X / 255, {}, (FIRST / 255).astype("f4")),
        (X / 255, {"content": "images"}, FIRST),
        (X.astype(int), {"content": "images"}, FIRST),
        (X[:, :3], {"channels_last": True}, FIRST[:, :, :3]),
    ],
)
def test_images(arrays, x, settings, expected):
    assert_holds(arrays({"a.npz": npz_bytes(x=x, y=Y)}, **settings), {"all": (expected, Y)})


@pytest.mark.parametrize(
    ("y", "settings", "classes"),
    [
        (np.eye(3)[Y], {}, ["0", "1", "2"]),
        (Y * 5.0 - 1, {}, ["-1", "4", "9"]),
        (np.array([b"NA", b"b", b"c"])[Y], {}, ["NA", "b", "c"]),
        (Y, {"classes": ["z", "y", "x"]}, ["z", "y", "x"]),
        (np.array(["z", "y", "x"])[Y], {"classes": ["z", "y", "x"]}, ["z", "y", "x"]),
    ],
)
def test_labels(arrays, y, settings, classes):
    output = arrays({"a.npz": npz_bytes(x=X, y=y, groups=Y // 2 + 7)}, **settings)
    assert (stored(output, "all/y").tolist(), batchmill.manifest(output)["classes"]) == (Y.tolist(), classes)
    assert stored(output, "all/group").tolist() == (Y // 2).tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npz_bytes(arr_0=X, arr_1=Y), "has no array x or y, only: arr_0, arr_1"),
        (npz_bytes(**KERAS, x_extra=X), "has no array y_extra"),
        (npz_bytes(x=X, data=X, y=Y), "could both be x of the part all"),
        (npz_bytes(x=X, y=Y[:8]), "array y has the shape (8,), and there are 9 rows"),
        (npz_bytes(x=X, y=Y / 2), "array y: row 1 (counting from 0) is 0.5"),
        (npz_bytes(x=X, y=np.ones((9, 2))), "or be one-hot"),
        (npz_bytes(x=X, y=Y.astype(object)), "array y holds Python objects"),
        (npz_bytes(x=X[:, :3], y=Y), "does not tell where the channels are"),
        (npz_bytes(x=np.r_[np.ones(890), np.nan, np.ones(9)].reshape(9, 100), y=Y), "row 8, column 90"),
        (npz_bytes(**KERAS | {"x_test": X[6:] / 255}), "the parts' rows differ"),
        (npz_bytes(x=X[:0], y=Y[:0]), "has no rows"),
        (zip_bytes({"x.npy": npy_bytes(X)[:-1], "y.npy": npy_bytes(Y)}), "needs 810 bytes, and it has 809"),
        (npz_bytes(x=X, y=Y)[:-30], "a.npz is cut short, damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_array_and_the_cause(arrays, content, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        arrays({"a.npz": content})
