"""Put batchmill's page into the workflow's caption, which Snakemake renders with docutils."""

from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives

from batchmill.workflow.plan import Plan
from batchmill.workflow.trials import Trials


def caption(plan: Plan, trials: Trials) -> str:
    """The file for the `report:` directive."""

    class Page(Directive):  # type: ignore[misc]
        def run(self) -> list[Any]:
            from batchmill.report.page import page

            artifacts = {name: Path(plan.artifact(name)) for name in (*plan.config.wanted, *plan.datasets)}
            return [nodes.raw("", page(plan.config, artifacts, map(Path, trials.files)), format="html")]

    directives.register_directive("batchmill", Page)
    return str(Path(__file__).with_name("caption.rst"))
