"""Have torchvision open each part of a data set.

Of these readers only CIFAR's unpickle without restriction, and only files whose MD5 is that of the official ones.
"""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torchvision.datasets as datasets

from batchmill.atomic import drafting
from batchmill.config.fields import choices
from batchmill.config.own_data import Torchvision
from batchmill.config.torchvision_sets import TORCHVISION_SETS
from batchmill.errors import BatchmillError
from batchmill.sources.gathering import gathered, scratch_folder


@contextmanager
def opened(spec: Torchvision, paths: Sequence[Path], downloads: Path, output: Path) -> Iterator[dict[str, Any]]:
    """Where a data set can, it gives a file's path in place of its image."""
    if not paths:
        root = downloads / "torchvision"
        with drafting(root / spec.name):  # a second job waits for the download
            parts = _parts(spec, root, download=True)
        yield parts
    elif paths[0].is_dir():
        yield _parts(spec, paths[0], download=False)
    else:
        with gathered(paths, output) as found:
            root = scratch_folder(output) / "root"
            for file in (file for own in found for file in own):
                for link in (root.joinpath(*file.steps), root / spec.name / "raw" / file.steps[-1]):  # MNIST's place
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.unlink(missing_ok=True)
                    link.symlink_to(Path(file.path).absolute())
            yield _parts(spec, root, download=False)


def _parts(spec: Torchvision, root: Path, download: bool) -> dict[str, Any]:
    kind = getattr(datasets, spec.name)
    known = {name for base in kind.__mro__[:-1] for name in inspect.signature(base).parameters} - {"args", "kwargs"}
    own = inspect.signature(kind).parameters
    accepted = known if "kwargs" in own else set(own)
    for key in spec.options:
        if key not in accepted:
            raise BatchmillError(f"options.{key}: {spec.name} has no such option; {choices(key, sorted(accepted))}")
    if download and "download" not in accepted:
        raise BatchmillError(f"torchvision cannot download {spec.name}; get its files, and give their root as `path`")
    ours = {key: value for key, value in (("download", download), ("loader", Path)) if key in accepted}
    try:
        return {
            part: kind(str(root), **arguments, **spec.options, **ours)
            for part, arguments in TORCHVISION_SETS[spec.name].items()
        }
    except Exception as error:  # each reader fails in its own way
        reason = str(error).removesuffix("You can use download=True to download it").strip(" .")
        if download:
            raise BatchmillError(
                f"torchvision could not download {spec.name} to {root} ({reason}); to use a local copy, give `path`"
            ) from None
        raise BatchmillError(
            f"torchvision could not read {spec.name} from {spec.path or 'the download'} ({reason}); `path` is the "
            "folder that you would pass as `root`, and without `path` torchvision downloads the files"
        ) from None
