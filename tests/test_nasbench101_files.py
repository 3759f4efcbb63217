import base64
import hashlib
import os
import re
import subprocess
import sys

import h5py
import numpy as np
import pytest
from google.protobuf.message import DecodeError
from hypothesis import given, settings
from hypothesis import strategies as st
from nasbench_files import (
    METRICS,
    Metrics,
    assert_holds,
    convert,
    crc32c,
    frame,
    payload,
    plain_hash,
    random_cells,
    records_of,
    table_of,
    write_hdf5,
    write_tfrecord,
)

import batchmill
from batchmill import BatchmillError
from batchmill.exports.formats import export
from batchmill.nasbench101 import tfrecord
from batchmill.nasbench101.messages import parse_messages
from batchmill.nasbench101.payloads import parse_payloads
from batchmill.nasbench101.records import read_records

CELLS = random_cells(12)


@pytest.fixture
def table():
    return table_of(CELLS)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cells.tfrecord"


def refused(raw, message):
    with pytest.raises(BatchmillError, match=f"^{re.escape(str(raw))}.*{message}"):
        convert(raw)
    assert list(raw.parent.iterdir()) == [raw]


def parsed(text):
    block = tfrecord.Block("file", 0, *tfrecord.joined([text]))
    return parse_messages(block, *parse_payloads(block)[2:])


@given(st.lists(st.binary(max_size=40), min_size=1, max_size=4))
def test_frames_have_the_plain_checksums(payloads):
    assert crc32c(b"123456789") == 0xE3069283
    assert tfrecord.framed(payloads).tobytes() == b"".join(map(frame, payloads))


def test_checksums_are_the_same_without_the_crc_instruction(tmp_path):
    code = "from batchmill.nasbench101.tfrecord import framed; print(framed([bytes(range(255))]).tobytes().hex())"
    env = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).split() == [
        frame(bytes(range(255))).hex().encode()
    ]


@pytest.mark.parametrize("budgets", [(4, 12, 36, 108), (108,)])
def test_reads_the_published_layout(file, budgets):
    table = table_of(CELLS, len(budgets))
    output = convert(write_tfrecord(file, records_of(table, budgets)))
    assert_holds(output, table)
    manifest = batchmill.manifest(output)
    assert (manifest["budgets"], manifest["synthetic"]) == (list(budgets), False)
    assert manifest["files"] == [{"name": file.name, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}]


@pytest.mark.parametrize(("block_bytes", "threads"), [(100, 1), (1000, 3), (1 << 20, 1)])
def test_numbers_cells_and_repeats_by_first_appearance(file, monkeypatch, block_bytes, threads):
    monkeypatch.setattr(tfrecord, "BLOCK_BYTES", block_bytes)
    table = table_of(random_cells(60))
    records = records_of(table)
    order = np.random.RandomState(1).permutation(len(records))
    places = np.argsort(order).reshape(60, 4, 3)
    table["metrics"] = np.take_along_axis(table["metrics"], places.argsort()[..., None, None], axis=2)
    rows = places.min(axis=(1, 2)).argsort()
    output = convert(write_tfrecord(file, [records[index] for index in order]), threads)
    assert_holds(output, {name: column[rows] for name, column in table.items()})


@pytest.mark.parametrize(
    "spell",
    [
        lambda record: payload(record, separators=(",", ":")),
        lambda record: b" \r\n" + payload(record, indent="\t", separators=("  ,\r", ":")) + b"\n ",
        lambda record: payload(record).replace(b"/", b"\\/").replace(b"input", b"\\u0069nput"),
        lambda record: payload([*record[:4], base64.encodebytes(record[4].SerializeToString()).decode()]),
    ],
)
def test_any_spelling_of_the_json(file, table, spell):
    assert_holds(convert(write_tfrecord(file, map(spell, records_of(table)))), table)


def test_absent_fields_are_zero_and_unknown_ones_are_passed_over(file, table):
    records = records_of(table)
    for number, (*_, message) in enumerate(records):
        for part in (message, *message.evaluation_data):
            part.new_integer, part.new_float, part.new_double, part.new_bytes = -1, 2, 3, b"\x0a" * number
            part.extra.count, part.extra.value = 7, 0.5
        message.evaluation_data[0].Clear()
        message.evaluation_data[1].ClearField("train_accuracy")
        message.evaluation_data[2].checkpoint_path = "model.ckpt" * 20
        if number % 12 != 5:
            message.ClearField("trainable_parameters")
    table["metrics"][..., 0, 1] = 0
    assert_holds(convert(write_tfrecord(file, records)), table)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 154), st.integers(0, 2), st.binary(max_size=2)), max_size=2))
def test_a_changed_message_is_refused_or_read_as_protobuf_reads_it(changes):
    *items, message = records_of(table_of(dict([next(iter(CELLS.items()))])))[0]
    data = bytearray(message.SerializeToString())
    for at, length, new in changes:
        data[at : at + length] = new
    try:
        expected = Metrics.FromString(bytes(data))
        values = [[getattr(evaluation, name) for name in METRICS] for evaluation in expected.evaluation_data]
    except DecodeError:
        values = []
    if len(values) != 3 or not (np.abs(values[1:]) < 3e38).all():
        with pytest.raises(BatchmillError, match="record 1"):
            parsed(payload([*items, bytes(data)]))
    else:
        parameters, metrics = parsed(payload([*items, bytes(data)]))
        assert parameters[0] == expected.trainable_parameters
        np.testing.assert_array_equal(metrics[0], np.float32(values[1:]))


def test_every_cut_of_a_payload_is_refused(table):
    text = payload(records_of(table)[0])
    for length in range(len(text)):
        with pytest.raises(BatchmillError, match="record 1"):
            parsed(text[:length])


def test_every_damaged_byte_and_every_cut_names_its_record(file, table):
    first, second = (frame(payload(record)) for record in records_of(table)[:2])
    for at in range(len(second)):
        file.write_bytes(first + second[:at] + bytes([second[at] ^ 1 << at % 8]) + second[at + 1 :] + first)
        with pytest.raises(BatchmillError, match=f"record 2: its {'length' if at < 12 else 'payload'} fails its CRC"):
            read_records(file, 1)
        file.write_bytes(first + second[: max(1, at)])
        with pytest.raises(BatchmillError, match="record 2: the file is cut short"):
            read_records(file, 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"<html>Please log in first</html>", "record 1: .*neither a TFRecord nor HDF5"),
        (frame(b"[]", length=2**50), "record 1: the file is cut short"),
        (frame(b"[]", length=2**64 - 1), "record 1: its length"),
        (frame(b'{"a": 1}'), "record 1: it is not a JSON list"),
        (frame(b"\xff\xfe"), "record 1: it is not a JSON list"),
    ],
)
def test_refuses_other_files(file, data, message):
    file.write_bytes(data)
    refused(file, message)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({0: "abc"}, "its hash is not"),
        ({0: "G" * 32}, "its hash is not"),
        ({1: 50}, "its epochs are not one of 4, 12, 36, 108"),
        ({1: 108.5}, "its epochs"),
        ({2: "0120"}, "its adjacency"),
        ({2: "0" * 64}, "its adjacency"),
        ({2: "010001000", 3: "input,output"}, "its adjacency"),
        ({0: "a" * 32, 2: "0110", 3: "input,output"}, "its adjacency is not an upper triangular"),
        ({3: "input,conv5x5,output"}, "its operations"),
        ({3: "maxpool3x3,output"}, "its operations"),
        ({3: f"input,{'maxpool3x3,' * 6}output"}, "its operations"),
        ({2: "0000", 3: "input,output"}, "an earlier record has the same hash and another graph"),
        ({4: "not base64!"}, "its metrics are not base64"),
        ({4: b"\x0a\x7f"}, "its metrics are not a protobuf message"),
        ({4: Metrics(evaluation_data=[{}, {}])}, "it has 2 evaluations"),
        ({4: Metrics(evaluation_data=[{}, {}, {"test_accuracy": np.nan}])}, "one of its metrics is not a finite"),
    ],
)
def test_refuses_a_record_outside_the_layout(file, table, monkeypatch, changes, message):
    monkeypatch.setattr(tfrecord, "BLOCK_BYTES", 5000)
    records = records_of(table)
    records[40] = [changes.get(place, item) for place, item in enumerate(records[40])]
    refused(write_tfrecord(file, records), f"record 41: {message}")


def test_a_cell_may_be_written_in_two_vertex_orders(file):
    cell = (
        [[0, 1, 1, 0], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 0]],
        ["input", "maxpool3x3", "conv3x3-bn-relu", "output"],
    )
    table = table_of({plain_hash(*cell): cell})
    records = records_of(table)
    records[3][3] = "input,conv3x3-bn-relu,maxpool3x3,output"
    assert_holds(convert(write_tfrecord(file, records)), table)


def test_refuses_missing_and_surplus_repeats(file, table):
    records = records_of(table)
    refused(
        write_tfrecord(file, records[:-1]), f"record 143: its cell {records[-1][0]} has 2 repeats at 108.*incomplete"
    )
    refused(write_tfrecord(file, records[:15] + records[18:]), "has 0 repeats at 12 epochs")
    refused(write_tfrecord(file, [*records, records[4]]), "record 145: .* has 4 repeats at 12 epochs.*twice")


def test_whole_cells_that_are_missing_show(file, table, caplog):
    convert(write_tfrecord(file, records_of(table)))
    assert "is not the whole benchmark of 423,624 cells: it holds 12" in caplog.text
    with pytest.raises(BatchmillError, match=r"cells: .* holds 12 cells, not 13"):
        convert(file, cells=13)


def test_reads_hdf5_of_wider_types(tmp_path, table):
    wide = {**table, "adjacency": table["adjacency"].astype(float), "hash": table["hash"].astype(object)}
    assert_holds(convert(write_hdf5(tmp_path / "nasbench.hdf5", wide)), table)


@pytest.mark.parametrize(
    ("name", "where", "value", "message"),
    [
        ("hash", 3, b"short", "row 3: its hash"),
        ("hash", 3, next(iter(CELLS)), "rows 0 and 3 have the same hash"),
        ("num_vertices", 2, 8, "row 2: it must have 2 to 7 vertices"),
        ("adjacency", (5, 1, 0), 1, "row 5: its adjacency"),
        ("adjacency", (5, 0, 1), -1, "row 5: its adjacency"),
        ("operations", (4, 1), 3, "row 4: its operations"),
        ("operations", (4, 0), 0, "row 4: its operations"),
        ("metrics", (7, 1), np.inf, "row 7: one of its metrics"),
    ],
)
def test_refuses_a_wrong_row_of_hdf5(tmp_path, table, name, where, value, message):
    table[name][where] = value
    refused(write_hdf5(tmp_path / "nasbench.hdf5", table), message)


def test_refuses_incomplete_hdf5(tmp_path, table):
    raw = tmp_path / "nasbench.hdf5"
    raw.write_bytes(write_hdf5(raw, table).read_bytes()[:-100])
    refused(raw, "cut short")
    refused(write_hdf5(raw, {**table, "metrics": table["metrics"][1:]}), "metrics has the shape")
    refused(write_hdf5(raw, {**table, "trainable_parameters": np.full(12, 2**40)}), "do not fit int32")
    shape = table.pop("metrics").shape
    refused(write_hdf5(raw, table), "it lacks metrics")
    with h5py.File(raw, "a") as hdf5:
        hdf5.create_dataset("metrics", shape, "f4")
    refused(raw, "metrics was never written")


@pytest.mark.parametrize("budgets", [(4, 12, 36, 108), (108,), (12, 108)])
def test_an_export_reads_back(file, tmp_path, budgets):
    table = table_of(CELLS, len(budgets))
    hdf5, _ = export(convert(write_tfrecord(file, records_of(table, budgets))), tmp_path / "data")
    with h5py.File(hdf5) as exported:
        assert set(exported) == set(table)
        for name, column in table.items():
            np.testing.assert_array_equal(exported[name][()], column, strict=True)
    assert batchmill.NasBench101(convert(hdf5)).budgets == budgets
