# Shortcuts only: `pip install .` and `histsim reproduce` do the same on any system.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
export UV := $(CURDIR)/.venv-uv/bin/uv

ifneq ($(wildcard ../shared/data/uci),)
export HISTSIM_DATA ?= $(abspath ../shared/data/uci)
endif

.PHONY: reproduce test lab lint bench setup

reproduce: $(READY)
	$(BIN)/histsim reproduce

test: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4

lab: $(READY)
	$(BIN)/jupyter lab --allow-root notebooks/00-index.ipynb

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python benchmarks/run.py

setup: $(READY)

$(READY): pyproject.toml uv.lock | .venv-uv/bin/uv
	"$(UV)" sync --quiet --locked --all-extras --compile-bytecode --python .venv-uv/bin/python
	touch $@

.venv-uv/bin/uv:
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/python -m pip install --quiet uv==0.14.0
