"""Synthetic NAS-Bench-101 files, written with Google's protobuf library and without batchmill's code."""

import base64
import hashlib
import json
import struct

import h5py
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from batchmill.config.nasbench101 import Nasbench101
from batchmill.config.predictor import Predictor
from batchmill.nasbench101.build import build_nasbench101
from batchmill.predictor.build import build_predictor

BUDGETS = (4, 12, 36, 108)
CODES = {"output": -2, "input": -1, "conv3x3-bn-relu": 0, "conv1x1-bn-relu": 1, "maxpool3x3": 2}
INNER = list(CODES)[2:]
METRICS = ("training_time", "train_accuracy", "validation_accuracy", "test_accuracy")


def _message_class():
    """The published schema, and from number 9 on a field of each wire type that readers do not know."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="metrics.proto", syntax="proto2")
    evaluation, metrics = file.message_type.add(name="Evaluation"), file.message_type.add(name="Metrics")
    for number, name in enumerate(("current_epoch", *METRICS), 1):
        evaluation.field.add(name=name, number=number, type=field.TYPE_DOUBLE)
    evaluation.field.add(name="checkpoint_path", number=6, type=field.TYPE_STRING)
    metrics.field.add(
        name="evaluation_data", number=1, type=field.TYPE_MESSAGE, type_name=".Evaluation", label=field.LABEL_REPEATED
    )
    metrics.field.add(name="trainable_parameters", number=2, type=field.TYPE_INT32)
    metrics.field.add(name="total_time", number=3, type=field.TYPE_DOUBLE)
    for message in (evaluation, metrics):
        for name, number, kind in (
            ("new_integer", 9, field.TYPE_INT64),
            ("new_float", 10, field.TYPE_FLOAT),
            ("new_bytes", 300, field.TYPE_BYTES),
            ("new_double", 70000, field.TYPE_DOUBLE),
        ):
            message.field.add(name=name, number=number, type=kind)
        group = message.nested_type.add(name="Extra")
        group.field.add(name="count", number=2, type=field.TYPE_INT32)
        group.field.add(name="value", number=4, type=field.TYPE_DOUBLE)
        message.field.add(name="extra", number=11, type=field.TYPE_GROUP, type_name=f".{message.name}.Extra")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Metrics"))


Metrics = _message_class()


def _crc_of_byte(crc):
    for _ in range(8):
        crc = crc >> 1 ^ (crc & 1) * 0x82F63B78
    return crc


_CRC = [_crc_of_byte(byte) for byte in range(256)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ _CRC[(crc ^ byte) & 0xFF]
    return crc ^ 0xFFFFFFFF


def _checked(data):
    crc = crc32c(data)
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def frame(payload, length=None):
    return _checked(struct.pack("<Q", len(payload) if length is None else length)) + _checked(payload)


def plain_hash(matrix, names):
    """The definition, for a pruned cell."""

    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    matrix, vertices = np.asarray(matrix), range(len(names))
    digests = [md5(str((int(matrix[v].sum()), int(matrix[:, v].sum()), CODES[names[v]]))) for v in vertices]
    for _ in vertices:
        before = ["".join(sorted(digests[u] for u in vertices if matrix[u, v])) for v in vertices]
        after = ["".join(sorted(digests[u] for u in vertices if matrix[v, u])) for v in vertices]
        digests = [md5("|".join(texts)) for texts in zip(before, after, digests, strict=True)]
    return md5(str(sorted(digests)))


def random_cell(random):
    """A pruned cell: a chain, and up to three more edges."""
    vertices = random.randint(2, 8)
    matrix = np.eye(vertices, k=1, dtype=int)
    matrix[tuple(random.randint(vertices, size=(2, 3)))] = 1
    return np.triu(matrix, 1), ["input", *(INNER[i] for i in random.randint(3, size=vertices - 2)), "output"]


def random_cells(count, seed=0):
    random, cells = np.random.RandomState(seed), {}
    while len(cells) < count:
        cell = random_cell(random)
        cells.setdefault(plain_hash(*cell), cell)
    return cells


def table_of(cells, budgets=4, seed=0):
    """The arrays of a nasbench.hdf5 for cells by hash, with random metrics."""
    random, count = np.random.RandomState(seed), len(cells)
    adjacency, operations = np.zeros((count, 7, 7), "i1"), np.zeros((count, 7), "i1")
    for row, (matrix, names) in enumerate(cells.values()):
        adjacency[row, : len(names), : len(names)] = matrix
        operations[row, : len(names)] = [CODES[name] for name in names]
    return {
        "hash": np.array(list(cells), "S32"),
        "num_vertices": np.array([len(names) for _, names in cells.values()], "i1"),
        "trainable_parameters": random.randint(1, 2**31, count).astype("i4"),
        "adjacency": adjacency,
        "operations": operations,
        "metrics": random.uniform(0.75, 0.96, (count, budgets, 3, 2, 4)).astype("f4"),
    }


def records_of(table, budgets=BUDGETS):
    """A list of the five JSON items for each run, the last still a message."""
    names, records = {code: name for name, code in CODES.items()}, []
    for row, vertices in enumerate(table["num_vertices"]):
        digits = "".join(map(str, table["adjacency"][row, :vertices, :vertices].flat))
        operations = ",".join(names[code] for code in table["operations"][row, :vertices])
        for epochs, repeats in zip(budgets, table["metrics"][row].tolist(), strict=True):
            for moments in repeats:
                message = Metrics(trainable_parameters=table["trainable_parameters"][row], total_time=9.5)
                for epoch, values in zip((0, epochs / 2, epochs), ([0.0, 0.1, 0.1, 0.1], *moments), strict=True):
                    message.evaluation_data.add(current_epoch=epoch, **dict(zip(METRICS, values, strict=True)))
                records.append([table["hash"][row].decode(), epochs, digits, operations, message])
    return records


def payload(record, **layout):
    *items, last = record
    last = last.SerializeToString() if isinstance(last, Metrics) else last
    return json.dumps([*items, base64.b64encode(last).decode() if isinstance(last, bytes) else last], **layout).encode()


def write_tfrecord(path, records):
    path.write_bytes(b"".join(frame(r if isinstance(r, bytes) else payload(r)) for r in records))
    return path


def write_hdf5(path, table):
    with h5py.File(path, "w") as file:
        file.update(table)
    return path


def convert(raw, threads=1, **settings):
    output = raw.with_name(f"{raw.name}.h5")
    build_nasbench101(Nasbench101.check({"path": str(raw), **settings}), [raw], output, threads)
    return output


def predictor(parent, name="predictor", **settings):
    output = parent.with_name(f"{name}.h5")
    build_predictor(Predictor.check({"from": "table", **settings}), parent, output)
    return output


def assert_holds(artifact, table):
    with h5py.File(artifact) as file:
        for name, column in table.items():
            np.testing.assert_array_equal(file["all"][name][()], column, strict=True)
