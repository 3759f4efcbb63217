"""Config of the `nasbench101` kind."""

from typing import ClassVar, Literal

from batchmill.config.sources import Source


class Nasbench101(Source):
    CONTENT: ClassVar[str] = "cells"
    kind: Literal["nasbench101"] = "nasbench101"
