# Shortcuts only: `pip install .` and `histsim reproduce` do the same on any system.
# PYTHON names the Python, 3.11 or later, that .venv is made from: make PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
export UV := $(CURDIR)/.venv-uv/bin/uv

ifneq ($(wildcard ../shared/data/uci),)
export HISTSIM_DATA ?= $(abspath ../shared/data/uci)
endif

.PHONY: reproduce test lab no-renumbered-copies lint bench setup
.DELETE_ON_ERROR:

reproduce: .venv/.has-library
	$(BIN)/histsim reproduce

test: .venv/.has-tools
	$(BIN)/pytest -q -n auto --maxprocesses 4

COPIES := $(patsubst notebooks/%,lab/%,$(wildcard notebooks/*.ipynb))
SAME_NAMES := $(wildcard $(shell echo $(COPIES) | sed 's|/[0-9]*-|/??-|g'))

# JupyterLab saves by itself, so it gets copies. One that is already there is never replaced.
# It serves the whole checkout, since the notebooks link to files outside their folder.
lab: .venv/.has-lab $(COPIES) no-renumbered-copies
	$(BIN)/jupyter lab --allow-root --ServerApp.root_dir=. lab/00-index.ipynb

# They would double the list of chapters, and link to each other.
no-renumbered-copies:
	@set -- $(filter-out $(COPIES),$(SAME_NAMES)); [ $$# = 0 ] || { \
	  echo "These chapters now have other numbers: $$*" >&2; \
	  echo "Keep your copies with 'mv lab lab-earlier', and run 'make lab' again." >&2; exit 1; }

# A copy names this Python's version, or JupyterLab would mark it as changed on opening it.
lab/%.ipynb: | .venv/.has-lab no-renumbered-copies
	@mkdir -p lab
	@version=$$($(BIN)/python -V) && \
	  sed "s/^   \"version\": \".*\"/   \"version\": \"$${version#Python }\"/" notebooks/$*.ipynb > $@

lint: .venv/.has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.has-tools
	$(BIN)/python benchmarks/run.py

setup: .venv/.has-tools

# Each target installs only what it needs, and removes nothing that another installed.
.venv/.has-library: PACKAGES := --no-dev
.venv/.has-lab: PACKAGES := --no-dev --extra lab
.venv/.has-tools: PACKAGES := --extra test
.venv/.has-library .venv/.has-lab .venv/.has-tools: pyproject.toml uv.lock | .venv-uv/.ready
	"$(UV)" sync --quiet --locked --inexact $(PACKAGES) --compile-bytecode --python .venv-uv/bin/python
	touch $@

.venv-uv/.ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	  echo "histsim needs Python 3.11 or later, which $(PYTHON) is not. Try: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv-uv
	.venv-uv/bin/python -m pip install --quiet uv==0.14.0
	touch $@
