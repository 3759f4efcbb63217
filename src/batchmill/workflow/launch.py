"""Run a script with this copy of batchmill, in an environment that has only its dependencies.

Putting the package's folder on PYTHONPATH would also bring in the libraries that are installed beside it.
"""

import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    spec = spec_from_file_location("batchmill", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader  # noqa: PT018
    sys.modules["batchmill"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["batchmill"])
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
