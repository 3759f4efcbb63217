import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def capture(*command, **options):
    return subprocess.run(
        [*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300, **options
    )


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("BATCHMILL_TEST_DATA"):
        pytest.skip("BATCHMILL_TEST_DATA is not set")
    return Path(os.environ["BATCHMILL_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def snakemake():
    """Run the workflow in a folder, with a config given as a dict or as text."""

    def run(work, config, *arguments, cores=2, env=None, workflow=ROOT, ok=True):
        work.mkdir(exist_ok=True)
        text = config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False)
        (work / "my.yaml").write_text(text)
        result = capture(
            *(sys.executable, "-m", "snakemake", *arguments, "-s", workflow / "Snakefile", "-d", work),
            *("--configfile", work / "my.yaml", "--cores", cores, "--max-jobs-per-timespan", "1000/1s"),
            env={**os.environ, **(env or {})},
            cwd=work.parent,
        )
        assert (result.returncode == 0) == ok, result.stdout
        assert "Traceback" not in result.stdout, result.stdout
        return result.stdout

    return run


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("batchmill"), *arguments]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def demo(snakemake, tmp_path_factory):
    """The results of the default build."""
    work = tmp_path_factory.mktemp("demo")
    snakemake(work, {})
    return work / "results"


@pytest.fixture(scope="session")
def every_kind(snakemake, tmp_path_factory):
    """The results of a tiny data set of each kind."""
    from every_kind import CONFIG, write_raw_files

    work = write_raw_files(tmp_path_factory.mktemp("every-kind"))
    snakemake(work, CONFIG)
    return work / "results"


@pytest.fixture
def script(tmp_path):
    """Run a script as its rule does. It gives the output's path, or with `ok=False` the message."""

    def run(name, spec, *inputs, ok=True):
        output, log = tmp_path / "output", tmp_path / "job.log"
        result = capture(
            *(sys.executable, "-P", ROOT / "workflow_scripts" / f"{name}.py", "--name", "mine"),
            *("--spec", json.dumps(spec), "--input", *inputs, "--output", output, "--threads", 2, "--log", log),
        )
        assert (result.returncode == 0) == ok == output.exists(), result.stdout
        assert "Traceback" not in result.stdout
        assert log.read_text().splitlines()[-1] in result.stdout
        return output if ok else result.stdout

    return run


class Mirror(BaseHTTPRequestHandler):
    """Serves /HOW/NAME. HOW is `good`, or a way to fail."""

    def do_GET(self):
        _, how, name = self.path.split("/")
        self.server.requests.append(self.path)
        if how == "stall":
            self.server.closing.wait(10)
            return
        if how == "403":
            self.send_error(403)
            return
        body = b"<html>Please log in</html>" if how == "html" else self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if how == "cut" else body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Mirror)
        self.files, self.requests, self.closing = {}, [], threading.Event()

    def offer(self, name, data, *mirrors):
        """An entry for `download`."""
        self.files[name] = data
        urls = [f"http://127.0.0.1:{self.server_port}/{how}/{name}" for how in mirrors or ["good"]]
        return {"urls": urls, "sha256": hashlib.sha256(data).hexdigest()}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()
