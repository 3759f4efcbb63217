"""Small synthetic raw files and artifacts, written without batchmill's parsers."""

import io
import pickle
import struct
import tarfile
import zipfile
from importlib import import_module

import h5py
import numpy as np
from PIL import Image

from batchmill.config.catalogue import KINDS
from batchmill.store.writer import Stream, create


def idx_bytes(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.astype("u1").tobytes()


def idx_files(seed=0):
    """Like the three below: the files by name, and the rows and labels of each part."""
    random = np.random.RandomState(seed)
    files, parts = {}, {}
    for part, prefix, rows in (("train", "train", 30), ("test", "t10k", 9)):
        x, y = random.randint(256, size=(rows, 5, 4), dtype="u1"), np.arange(rows) % 3
        files[f"{prefix}-images-idx3-ubyte"], files[f"{prefix}-labels-idx1-ubyte"] = idx_bytes(x), idx_bytes(y)
        parts[part] = x[:, None], y
    return files, parts


def cifar_files():
    random = np.random.RandomState(0)
    x, y = random.randint(256, size=(12, 3072), dtype="u1"), random.randint(3, size=12)
    files = {"batches.meta": pickle.dumps({"label_names": ["cat", "dog", "frog"]}, 2)}
    for number, name in enumerate([*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"]):
        rows = slice(2 * number, 2 * number + 2)
        files[name] = pickle.dumps({"data": x[rows], "labels": y[rows].tolist()}, 2)
    x = x.reshape(-1, 3, 32, 32)
    return dict(reversed(files.items())), {"train": (x[:10], y[:10]), "test": (x[10:], y[10:])}


def isolet_files():
    random = np.random.RandomState(0)
    files, parts = {}, {}
    for part, name in (("train", "isolet1+2+3+4.data"), ("test", "isolet5.data")):
        x, y = random.uniform(-1, 1, (26, 617)).round(4), random.permutation(26)
        lines = [", ".join([*map(str, row), f"{label + 1}."]) + "\n" for row, label in zip(x, y, strict=True)]
        files[name], parts[part] = "".join(lines).encode(), (x.astype("f4"), y)
    return files, parts


def ucihar_files():
    random = np.random.RandomState(0)
    files, parts = {"activity_labels.txt": b"1 WALKING\n2 GOING UP\n3 SITTING\n"}, {}
    for part, rows in (("train", 12), ("test", 6)):
        x, y = random.uniform(-1, 1, (rows, 561)).round(6), np.arange(rows) % 3
        files[f"{part}/X_{part}.txt"] = "".join("".join(f"{v:16.7e}" for v in row) + "\r\n" for row in x).encode()
        files[f"{part}/y_{part}.txt"] = "".join(f"{label + 1}\n" for label in y).encode()
        files[f"{part}/subject_{part}.txt"] = "".join(f"{7 + row // 3}\n" for row in range(rows)).encode()
        parts[part] = x.astype("f4"), y
    return files, parts


def under(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tar_bytes(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def write_source(path, **parts):
    """An artifact of images (uint8) or features (float32). Row `i` of each part has the label `i % 3`."""
    content = "images" if next(iter(parts.values())).dtype == np.uint8 else "features"
    with create(path, {"kind": "idx", "parameters": {}, "content": content, "classes": ["a", "b", "c"]}) as artifact:
        start = 0
        for part, x in parts.items():
            rows = np.arange(len(x))
            artifact.add_part(part, Stream(x.shape, x.dtype, [x]), {"y": rows % 3, "ids": start + rows})
            start += len(x)
    return path


def pixels(*shape, seed=0):
    return np.random.RandomState(seed).randint(256, size=shape, dtype="u1")


def stored(path, name):
    """An array, as plain h5py reads it."""
    with h5py.File(path) as file:
        return file[name][()]


def assert_holds(path, parts):
    for part, (x, y) in parts.items():
        np.testing.assert_array_equal(stored(path, f"{part}/x"), x, strict=True)
        np.testing.assert_array_equal(stored(path, f"{part}/y"), y, strict=True)


def build_own(folder, kind, files, path="", threads=2, **settings):
    """Write `files` under `folder`, and build a table, images or arrays from the `path` among them."""
    raw = write_files(folder / "raw", files)
    placed = {key: str(raw / own) for key, own in path.items()} if isinstance(path, dict) else str(raw / path)
    spec = KINDS[kind].check({"path": placed, **settings})
    build = getattr(import_module(f"batchmill.{kind}.build"), f"build_{kind}")
    try:
        build(spec, list(spec.local_paths().values()), folder / "out.h5", *[threads] * (kind != "arrays"))
    finally:
        assert not [file.name for file in folder.glob(".out.h5*")], "scratch files were left"
    return folder / "out.h5"


def image_bytes(image, format="PNG", **options):
    """A Pillow image, or an array that is height x width, with any channels last."""
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(buffer, format, **options)
    return buffer.getvalue()


def npy_bytes(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def npz_bytes(**arrays):
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()
