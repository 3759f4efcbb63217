"""Config of the `predictor` kind."""

from typing import Literal

from batchmill.config.spec import Derived


class Predictor(Derived):
    kind: Literal["predictor"] = "predictor"
