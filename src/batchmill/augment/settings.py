"""What a user asks for."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from batchmill.errors import BatchmillError

_MOST = 1 << 16


@dataclass(frozen=True)
class Augment:
    """Augmentation for a loader, applied in this order, with normalisation between the shift and the cutout.

    flip: mirror each image left to right with probability 1/2.
    translate: shift it on each axis by `round(uniform(-translate, translate))` pixels, filling with black.
    cutout: zero `cutout_holes` squares with sides of this many pixels, around uniform centres.
    mixup: the alpha of mixup's Beta distribution. Above 0, a batch is `(x, y_a, y_b, lam)`.

    >>> augment = batchmill.Augment(flip=True, translate=4, cutout=16, mixup=1.0)
    >>> x, y_a, y_b, lam = next(iter(batchmill.loader("results/demo-split.h5", "train", 128, augment=augment)))
    """

    flip: bool = False
    translate: int = 0
    cutout: int = 0
    cutout_holes: int = 1
    mixup: float = 0.0

    def __post_init__(self) -> None:
        if self.flip not in (False, True):
            raise BatchmillError(f"Augment: `flip` must be True or False; found {self.flip!r}")
        for name, unit in (("translate", "pixels"), ("cutout", "pixels"), ("cutout_holes", "squares")):
            value = getattr(self, name)
            if value is True or not isinstance(value, Integral) or not 0 <= int(value) <= _MOST:
                raise BatchmillError(f"Augment: `{name}` must be a number of {unit} from 0 to {_MOST}; found {value!r}")
        check_alpha(self.mixup, "Augment: `mixup`")

    @property
    def edits_images(self) -> bool:
        return bool(self.flip or self.translate or (self.cutout and self.cutout_holes))


def check_alpha(alpha: object, name: str) -> None:
    if not isinstance(alpha, Real) or not 0 <= float(alpha) < math.inf:
        raise BatchmillError(f"{name} must be a number from 0 upwards; found {alpha!r}")
