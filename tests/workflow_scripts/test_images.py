import numpy as np
from samples import assert_holds, image_bytes, pixels, write_files


def test_decodes_the_class_folders(script, tmp_path):
    x = pixels(2, 3, 4)
    raw = write_files(tmp_path / "raw", {"cat/1.png": image_bytes(x[0]), "dog/1.png": image_bytes(x[1])})
    output = script("images", {"path": "raw", "classes": ["dog", "cat"]}, raw)
    assert_holds(output, {"all": (x[:, None], np.array([1, 0]))})
