"""Open an artifact's parts as loaders."""

from collections.abc import Mapping
from typing import Any

from batchmill.errors import BatchmillError
from batchmill.loading.epochs import Loader
from batchmill.loading.rows import dataset, open_part
from batchmill.loading.statistics import Normalize
from batchmill.store.reader import Artifact, StrPath

_TRAINING = ("shuffle", "drop_last", "augment", "transform", "rows", "samples", "sampler", "batch_sampler", "weighted")


def loader(
    path: StrPath,
    part: str = "train",
    batch_size: int | None = 1,
    *,
    normalize: Normalize = False,
    weighted: bool = False,
    **options: Any,
) -> Loader:
    """Batches of one part. By default they are not shuffled, augmented or normalised.

    The options are `shuffle`, `seed`, `epoch`, `rows`, `samples`, `distributed`, `augment`, `transform`, `device`,
    and DataLoader's own, such as `drop_last`, `num_workers` and `sampler`.

    >>> x, y = next(iter(batchmill.loader("results/demo-hdc.h5", "train", batch_size=128, shuffle=True)))
    >>> x.shape
    torch.Size([128, 10000])
    """
    return Loader(dataset(path, part, normalize=normalize, weighted=weighted), batch_size, **options)


def loaders(
    path: StrPath, batch_size: int | None = 1, *, normalize: Normalize = False, **options: Any
) -> dict[str, Loader]:
    """A loader for each part. Only `train` is shuffled.

    `drop_last`, `augment`, `transform`, `rows`, `samples`, `weighted` and samplers apply to `train` alone, too.
    To set one of these, or `shuffle`, for other parts, give a dict from part to value.

    >>> list(batchmill.loaders("results/demo-hdc.h5", batch_size=128))
    ['train', 'val', 'test']
    """
    artifact = Artifact(path)
    own: dict[str, dict[str, Any]] = {part: {"shuffle": part == "train"} for part in artifact.parts}
    for name in _TRAINING:
        if (value := options.pop(name, None)) is None:
            continue
        for part, setting in value.items() if isinstance(value, Mapping) else [("train", value)]:
            if part in own:
                own[part][name] = setting
            elif setting is not False:
                raise BatchmillError(f"{name}: it is for the part {part!r}, and {path} has {', '.join(own)}")
    return {
        part: Loader(
            open_part(artifact, part, normalize=normalize, weighted=settings.pop("weighted", False)),
            batch_size,
            **settings,
            **options,
        )
        for part, settings in own.items()
    }
