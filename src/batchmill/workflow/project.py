"""A checked config, and where its results lie."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from batchmill.config.catalogue import load_config
from batchmill.config.files import read_configs


class Project:
    """The user's config, laid over the `config.yaml` in the workflow's folder."""

    def __init__(self, workflow: str | Path, user_config: Mapping[str, Any]) -> None:
        self.config = load_config(read_configs([Path(workflow, "config.yaml")]), user_config)
        self.datasets = self.config.datasets
        self.results = os.path.normpath(os.path.expanduser(self.config.results))

    def artifact(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.results, f"{name}.h5"))
