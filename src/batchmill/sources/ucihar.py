"""UCI-HAR: 561 features of a phone's motion, with the activity and the subject."""

from batchmill.config.sources import Ucihar
from batchmill.errors import BatchmillError
from batchmill.sources.build import Parsed, Rows
from batchmill.sources.numbers import checked_labels, read_table, text_lines
from batchmill.sources.unpack import RawFile

FEATURES = 561
ACTIVITIES = ("WALKING", "WALKING_UPSTAIRS", "WALKING_DOWNSTAIRS", "SITTING", "STANDING", "LAYING")
_LAST_SUBJECT = 1 << 24  # float32 holds every whole number up to here


def parse(spec: Ucihar, files: dict[str, RawFile]) -> Parsed:
    classes = _activities(files["activity_labels.txt"]) if "activity_labels.txt" in files else list(ACTIVITIES)
    parts = {}
    for part in ("train", "test"):
        x = read_table(files.pop(f"X_{part}.txt"), FEATURES)
        labels, subjects, group = files[f"y_{part}.txt"], files.get(f"subject_{part}.txt"), None
        y = checked_labels(read_table(labels, 1), labels.name, rows=len(x), first=1, last=len(classes))
        if subjects:
            group = checked_labels(read_table(subjects, 1), subjects.name, rows=len(x), first=0, last=_LAST_SUBJECT)
        parts[part] = Rows([x], y - 1, group)
    return classes, parts


def _activities(file: RawFile) -> list[str]:
    lines = [line.strip().split(maxsplit=1) for line in text_lines(file) if not line.isspace()]
    names = {line[0]: line[1] for line in lines if len(line) == 2}
    numbers = [str(number) for number in range(1, len(lines) + 1)]
    if not names or set(names) != set(numbers):
        raise BatchmillError(f"{file.name}: each line should be a label and its name, from `1 WALKING` upwards")
    return [names[number] for number in numbers]
