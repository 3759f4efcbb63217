PYTHON ?= python3
CORES ?= all

.PHONY: build install test lint

build: install
	.venv/bin/snakemake --cores $(CORES)

install: .venv/.installed

test: install
	.venv/bin/pytest

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/mypy

.venv/.installed: pyproject.toml envs/requirements.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint envs/requirements.txt --editable '.[dev,slurm]'
	touch $@
