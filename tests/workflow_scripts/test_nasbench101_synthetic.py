import base64
import json

from nasbench_files import METRICS, Metrics, convert, frame

import batchmill


def test_writes_records_that_json_and_protobuf_read(script):
    output = script("nasbench101_synthetic", {"vertices": 3})
    table, data, records = batchmill.NasBench101(convert(output)), output.read_bytes(), 0
    while data:
        payload = data[12 : 12 + int.from_bytes(data[:8], "little")]
        assert data.startswith(frame(payload))
        hash, epochs, _, _, metrics = json.loads(payload)
        message = Metrics.FromString(base64.b64decode(metrics))
        assert table.query(*table.cell(hash), epochs, records % 3) == {
            "trainable_parameters": message.trainable_parameters,
            **{name: getattr(message.evaluation_data[2], name) for name in METRICS},
        }
        data, records = data[len(payload) + 16 :], records + 1
    assert records == 7 * 4 * 3
