"""Run every benchmark, each in a fresh process, and print their tables."""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "workflow",
    "commands",
    "stages",
    "own_data",
    "encoders",
    "loaders",
    "augmentation",
    "nasbench101",
    "branching",
)

if __name__ == "__main__":
    for name in NAMES:
        print(f"\n## {name}.py", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
