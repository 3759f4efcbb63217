"""On PYTHONPATH, this kills each script once, at the worst moment: its file is written, but has not yet its name."""

import os
import signal
import sys
from pathlib import Path


def kill_once(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".partial"):
        mark = Path(os.environ["KILL_MARKS"], Path(sys.argv[0]).stem)
        if not mark.exists():
            mark.touch()
            os.kill(0 if os.environ.get("KILL_GROUP") else os.getpid(), signal.SIGKILL)


if "--spec" in sys.orig_argv:
    sys.addaudithook(kill_once)
