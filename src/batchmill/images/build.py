"""Write a folder of class folders as an artifact."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

from batchmill.config.own_data import Images
from batchmill.duplicates import Part
from batchmill.images.decoding import DECODER, as_row, decoded
from batchmill.images.folders import by_part, is_image
from batchmill.images.stacking import Pictures, Row, stack
from batchmill.sources.classes import Texts, numbered, text_of
from batchmill.sources.gathering import File, gathered
from batchmill.sources.writing import checksums, listed, write_source

log = logging.getLogger(__name__)


def build_images(spec: Images, paths: Sequence[Path], output: Path, threads: int = 1) -> None:
    archives = checksums(spec, paths)
    with gathered(paths, output) as found:
        files = by_part(spec, paths, [_images(own) for own in found])
        labels = {part: Texts.of(text_of(file.steps[-2]) for file in own) for part, own in files.items()}
        classes, y = numbered(labels, spec.classes)
        hashes: dict[str, bytes] = {}

        def read(file: File) -> tuple[str, Row]:
            with open(file.path, "rb", buffering=0) as stream:
                data = stream.read()
            hashes[file.path] = hashlib.sha256(data).digest()
            return file.name, as_row(file.name, decoded(file.name, data, spec), spec)

        def raw_files() -> list[dict[str, str]]:
            """One checksum stands for a part's many files: that of their checksums, in the order of the rows."""
            joined = {part: b"".join(hashes[file.path] for file in own) for part, own in files.items()}
            return archives or listed((f"{part}/", hashlib.sha256(own).hexdigest()) for part, own in joined.items())

        def write(parts: dict[str, Part]) -> None:
            write_source(spec, output, parts, files=raw_files, classes=classes, decoder=DECODER)

        stack({part: Pictures(own, y[part], read) for part, own in files.items()}, spec, threads, write)


def _images(files: Sequence[File]) -> list[File]:
    images, strays = list[File](), list[File]()
    for file in files:
        (images if is_image(file) else strays).append(file)
    if strays:
        log.info("Files passed over because they are no images: %s, such as %s", len(strays), strays[0].name)
    return images
