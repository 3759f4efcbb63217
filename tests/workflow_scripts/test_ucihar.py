from samples import assert_holds, stored, ucihar_files, under, zip_bytes

import batchmill


def test_reads_the_zip_inside_the_zip_and_passes_over_look_alikes(script, tmp_path):
    files, parts = ucihar_files()
    inner = under("UCI HAR Dataset", {**files, "train/Inertial Signals/body_acc_x_train.txt": b"1 2"})
    inner["__MACOSX/UCI HAR Dataset/train/._X_train.txt"] = b"\0\5\26\7"
    outer = {"UCI HAR Dataset.zip": zip_bytes(inner), "__MACOSX/._UCI HAR Dataset.zip": b"\0\5\26\7"}
    (tmp_path / "h.zip").write_bytes(zip_bytes(outer))
    output = script("ucihar", {"path": "h.zip"}, tmp_path / "h.zip")
    assert_holds(output, parts)
    assert batchmill.manifest(output)["classes"] == ["WALKING", "GOING UP", "SITTING"]
    assert stored(output, "test/group").tolist() == [7, 7, 7, 8, 8, 8]
