"""The paths, inputs and commands of the rules. Methods that take `wildcards` are called by Snakemake."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from batchmill.config.sources import Download, Source
from batchmill.config.spec import Derived
from batchmill.errors import BatchmillError
from batchmill.lock import LOCK_FILE
from batchmill.sources.layouts import LAYOUTS
from batchmill.workflow.fingerprints import code_fingerprint, file_fingerprint
from batchmill.workflow.project import Project


class Plan(Project):
    """`arguments` is Snakemake's command line. With `conda`, jobs use the Python of their environment."""

    def __init__(
        self, workflow: str, user_config: Mapping[str, Any], arguments: Collection[str] = (), conda: bool = False
    ) -> None:
        super().__init__(workflow, user_config)
        self._scripts = Path(workflow, "workflow_scripts").absolute()
        # -P, so that a script cannot shadow a library of its name
        self._python = ["python", "-P", str(Path(__file__).with_name("launch.py"))] if conda else [sys.executable, "-P"]
        self._code_fingerprint = cache(code_fingerprint)
        self._raw_files = cache(self._find_raw_files)
        self._file_fingerprint = cache(file_fingerprint)
        self.wanted = self._checked(arguments)
        self.environment = str(Path(workflow, "envs", "environment.yaml").absolute())
        self.lock, self.lock_mark = str(LOCK_FILE), f"{self.results}/.locked"
        self.lock_log = f"{self.results}/logs/lock/check.log"
        self.targets = [self.artifact(name) for name in self.config.build] + [self.lock_mark] * LOCK_FILE.exists()
        self.log = f"{self.results}/logs/{{name}}.log"
        # Snakemake deletes a job's output before it starts, so a download's output is only a link to the file.
        self.download_link = f"{self.results}/.downloads/{{checksum,[0-9a-f]+}}/{{file,[^/]+}}"
        self.download_log = f"{self.results}/logs/downloads/{{checksum}}-{{file}}.log"

    def artifacts(self, kind: str) -> str:
        """The output pattern that matches the data sets of one kind."""
        names = [re.escape(name) for name, spec in self.datasets.items() if spec.kind == kind]
        return self.artifact(f"{{name,{'|'.join(names) or '(?!)'}}}")

    def parent(self, wildcards: Any) -> str:
        spec = self.datasets[wildcards.name]
        assert isinstance(spec, Derived)
        return self.artifact(spec.parent)

    def raw_files(self, wildcards: Any) -> list[str]:
        """The local or downloaded files that a data set reads."""
        spec = self.datasets[wildcards.name]
        downloads = spec.download if isinstance(spec, Source) else []
        links = [f"{self.results}/.downloads/{download.file}" for download in downloads]
        return links + [str(file) for file in self._raw_files(wildcards.name)]

    def fingerprint(self, wildcards: Any) -> str:
        """All that decides an artifact, other than its parent."""
        spec = self.datasets[wildcards.name]
        files = [self._file_fingerprint(file) for file in self._raw_files(wildcards.name)]
        return json.dumps([spec.parameters(), self.code_fingerprint(spec.kind), *files])

    def code_fingerprint(self, script: str) -> str:
        return self._code_fingerprint(self._scripts / f"{script}.py")

    def lock_fingerprint(self, wildcards: Any) -> str:
        return file_fingerprint(LOCK_FILE)

    # Snakemake does not track a parameter that depends on `output`. So where Python or a mirror is can change freely.
    def command(self, wildcards: Any, output: Any) -> str:
        spec = self.datasets[wildcards.name]
        return self.script_command(spec.kind, wildcards.name, spec.model_dump(by_alias=True, exclude_unset=True))

    def download_command(self, wildcards: Any, output: Any) -> str:
        """Several data sets may list one file. It is fetched once, from the mirrors of those that are built."""
        wanting: dict[str, Download] = {
            name: download
            for name, spec in self.datasets.items()
            if isinstance(spec, Source)
            for download in spec.download
            if download.file == f"{wildcards.checksum}/{wildcards.file}"
        }
        names = [name for name in wanting if name in self.wanted] or list(wanting)[::-1]
        urls = list(dict.fromkeys(url for name in names for url in wanting[name].urls))
        download = {"urls": urls, "sha256": wanting[names[0]].sha256}
        folder = os.path.expanduser(self.config.downloads)
        return self.script_command("download", names[0], {"download": download, "folder": folder})

    def plain_command(self, script: str) -> Callable[[Any, Any], str]:
        """For a job that belongs to no one data set."""
        return lambda wildcards, output: self.script_command(script, "", {})

    def script_command(self, script: str, name: str, spec: Mapping[str, Any]) -> str:
        path = self._scripts / f"{script}.py"
        return shlex.join([*self._python, str(path), "--name", name, "--spec", json.dumps(spec)])

    def _checked(self, arguments: Collection[str]) -> set[str]:
        """The data sets that this run needs, once it is clear that their links fit and their files are there."""
        if not self.config.trials and f"{self.results}/scores.csv" in map(os.path.normpath, filter(None, arguments)):
            raise BatchmillError("evaluate: it lists nothing, so scores.csv would be empty; pass your --configfile")
        names = [Path(target).stem for target in arguments if target.endswith(".h5")]
        for name in names:
            if name in self.config.sweeps:
                raise BatchmillError(f"{name} is a sweep; list it under `build`, or name one of its data sets")
        names = [name for name in names if name in self.datasets]
        for name in names:
            self.config.outline(name)
        wanted = {above for name in names for above in self.config.lineage(name)} or set(self.config.wanted)
        for name in sorted(wanted):
            self._check_local_paths(name)
        return wanted

    def _find_raw_files(self, name: str) -> list[Path]:
        spec = self.datasets[name]
        paths = list(spec.local_paths().values())
        return LAYOUTS[spec.kind].files_at(paths[0]) if paths and spec.kind in LAYOUTS else paths

    def _check_local_paths(self, name: str) -> None:
        for key, path in self.datasets[name].local_paths().items():
            if not path.exists():
                start = "" if path.is_absolute() else f" (relative paths start at {Path.cwd()})"
                raise BatchmillError(f"datasets.{name}.{key}: {path} does not exist{start}")
