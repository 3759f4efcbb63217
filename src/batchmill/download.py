"""Fetch one raw file from the first mirror that has it."""

import logging
from pathlib import Path

import pooch

from batchmill.atomic import drafting, publish
from batchmill.config.sources import Download
from batchmill.errors import BatchmillError

TIMEOUT_SECONDS = 30

log = logging.getLogger(__name__)


def fetch(download: Download, folder: Path, dataset: str) -> Path:
    """The checked file under `folder`, downloaded unless it is there already."""
    target = folder / download.file
    if _holds(target, download):
        return target
    failures = []
    with drafting(target) as draft:
        if _holds(target, download):  # another project fetched it while this one waited
            return target
        for url in download.urls:
            log.info("Downloading %s", url)
            failure = _try_mirror(url, draft, download.sha256)
            if failure is None:
                publish(draft, target)
                return target
            log.warning("%s: %s", url, failure)
            failures.append(f"  {url}: {failure}\n")
    raise BatchmillError(
        f"no mirror gave {target.name} (sha256 {download.sha256}):\n{''.join(failures)}"
        f"To use a local copy, put `datasets: {{{dataset}: {{path: FILE_OR_FOLDER}}}}` in your config, "
        f"in place of any `download`; or save the file as {target}"
    )


def _holds(target: Path, download: Download) -> bool:
    return target.is_file() and pooch.file_hash(target) == download.sha256


def _try_mirror(url: str, draft: Path, sha256: str) -> str | None:
    """Write what the mirror sends to `draft`, and say what is wrong with it, if anything."""
    get = pooch.HTTPDownloader(
        progressbar=True, chunk_size=1 << 18, timeout=TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"}
    )
    try:
        get(url, draft, None)
    except OSError as error:  # the errors of requests are among these
        cause: BaseException = error
        while inner := cause.__cause__ or cause.__context__:
            cause = inner
        return str(cause)
    if (found := pooch.file_hash(draft)) != sha256:
        return f"wrong checksum: it sent {draft.stat().st_size:,} bytes with sha256 {found}"
    return None
