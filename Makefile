# Works with the GNU make 3.81 that macOS ships.
PYTHON ?= python3
VENV ?= .venv

# An active conda environment made from environment.yml is used as it is.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/ringcast)),)
BIN := $(CONDA_PREFIX)/bin
INSTALLED := $(BIN)/ringcast
else
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
endif

LIBRARY := $(wildcard lib/ringcast/*.py lib/ringcast/*/*.py lib/ringcast/*/*.mplstyle)
DATA := $(wildcard data/*.csv data/*.toml)
NOTEBOOKS := $(wildcard notebooks/0*.ipynb notebooks/1[01]_*.ipynb)
OUTPUTS := $(addprefix figures/,$(shell sed -n 's/.*file = "\([^"]*\)".*/\1/p' data/gallery.toml))
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2

# When only notebooks have changed, only they run again.
only = $(if $(filter-out $(NOTEBOOKS),$?),,--only "$(basename $(notdir $?))")

.PHONY: help install figures notebooks lab lint test nbval clean

help: ## list these targets
	@sed -n 's/^\([a-z]*\):.*## /\1	/p' Makefile

install: $(INSTALLED) ## create .venv from the lock file

$(VENV)/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@# The first import builds matplotlib's font cache, and may say so inside a notebook.
	$(BIN)/python -c "import ringcast.plots.style"
	touch $@

figures: figures/README.md ## write every figure and table of both papers

figures/README.md: $(NOTEBOOKS) $(LIBRARY) $(DATA) $(OUTPUTS) $(INSTALLED)
	$(BIN)/ringcast reproduce --out figures --executed build/notebooks $(only)

# An empty recipe, so that a missing figure counts as a change.
$(OUTPUTS): ;

notebooks: figures ## store the latest outputs in notebooks/, for readers and for nbval
	$(BIN)/python tests/store_outputs.py
	touch figures/README.md

lab: $(INSTALLED) ## open the notebooks in JupyterLab
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter-lab notebooks

lint: $(INSTALLED) ## run ruff on everything and mypy on the library
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint ## run lint, pytest and nbval
	$(PYTEST)
	$(MAKE) nbval

nbval: $(INSTALLED) ## rerun the notebooks and compare their outputs with the stored ones
	$(PYTEST) --dist loadfile --nbval --nbval-current-env $(NOTEBOOKS)

clean: ## remove build/ and the caches
	rm -rf build .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find lib tests -name __pycache__ -prune -exec rm -rf {} +
