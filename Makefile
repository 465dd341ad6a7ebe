# Works with the GNU make 3.81 that macOS ships.
PYTHON ?= python3
VENV ?= .venv
BENCH ?= forecasting monitoring selecting speed

# An active conda environment made from environment.yml is used as it is.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/ringcast)),)
BIN := $(CONDA_PREFIX)/bin
INSTALLED := $(BIN)/ringcast
else
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
endif

LIBRARY := $(shell find lib/ringcast -type f ! -path "*/__pycache__/*")
DATA := $(wildcard data/*.csv data/*.toml data/audit/*.csv)
NOTEBOOKS := $(wildcard notebooks/0*.ipynb notebooks/1[014]_*.ipynb)
OUTPUTS := $(addprefix figures/,$(shell sed -n 's/.*file = "\([ABc][^"]*\)".*/\1/p' data/gallery.toml))
AUDITS := $(wildcard notebooks/1[23]_*.ipynb)
FIELD := notebooks/15_field_data.ipynb
SITE := notebooks/16_site_monitoring.ipynb
REPORTS := $(wildcard notebooks/reports/*.ipynb)
# The galleries are targets, and are left out so that the book never runs a notebook.
PAGES := $(filter-out figures/%README.md,$(wildcard *.md docs/* data/*.md notebooks/*.ipynb figures/*.* figures/*/* book/*.* book/static/*))
PYTEST := RINGCAST_JOBS=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2

# When only notebooks have changed, only they run again.
only = $(if $(filter-out $(NOTEBOOKS),$?),,--only "$(basename $(notdir $?))")

.DELETE_ON_ERROR:
.PHONY: help install figures audit field notebooks book lab bench lint test nbval clean

help: ## list these targets
	@sed -n 's/^\([a-z]*\):.*## /\1	/p' Makefile

install: $(INSTALLED) ## create .venv from the lock file

$(VENV)/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@# The first import builds matplotlib's font cache, and may say so inside a notebook.
	$(BIN)/python -c "import ringcast.report.plots.style"
	touch $@

figures: figures/README.md ## write the figures and tables of both papers

figures/README.md: $(NOTEBOOKS) $(LIBRARY) $(DATA) $(OUTPUTS) $(INSTALLED)
	$(BIN)/ringcast reproduce --out figures --executed build/notebooks $(only)

# An empty recipe, so that a missing figure counts as a change.
$(OUTPUTS): ;

audit: figures/audit/README.md ## renew the tables in data/audit, then run the two audits on them

figures/audit/README.md: $(AUDITS) $(LIBRARY) data/published.toml $(INSTALLED)
	$(BIN)/python -m ringcast.audits $(if $(SCHEDULER),--scheduler $(SCHEDULER))
	$(BIN)/python -m ringcast.audits.shipped
	$(BIN)/ringcast reproduce --only 12,13 --out figures/audit --executed build/notebooks

field: figures/field/README.md ## score both methods on measured data

figures/field/README.md: $(FIELD) $(LIBRARY) data/field.toml $(INSTALLED)
	$(BIN)/ringcast reproduce --only 15 --out figures/field --executed build/notebooks

notebooks: figures ## store the latest outputs in notebooks/, for readers and for nbval
	$(BIN)/python tests/store_outputs.py
	touch figures/README.md

book: build/book/index.html ## build the stored notebooks and the docs as a site in build/book

build/book/index.html: $(PAGES) $(LIBRARY) $(DATA) $(INSTALLED)
	rm -rf build/book build/book-source
	$(BIN)/python book/assemble.py build/book-source/pages
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir book \
		--doctree-dir build/book-source/doctrees build/book-source/pages build/book

lab: $(INSTALLED) ## open the notebooks in JupyterLab
	OMP_NUM_THREADS=1 PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter-lab notebooks

bench: build/bench-venv/installed ## measure accuracy, speed and memory beside the peers
	for name in $(BENCH); do build/bench-venv/bin/python benchmarks/$$name.py $(PARTS) || exit; done

# statsforecast needs an older pandas, so the peers get an environment of their own.
build/bench-venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv $(@D)
	grep -v '^pandas==' requirements.lock > $(@D)/constraints.txt
	$(@D)/bin/python -m pip install --quiet -c $(@D)/constraints.txt --editable '.[bench]'
	touch $@

lint: $(INSTALLED) ## run ruff on everything, and mypy and import-linter on the library
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint ## run lint, pytest and nbval
	$(PYTEST)
	$(MAKE) nbval

nbval: $(INSTALLED) ## rerun the notebooks and compare their outputs with the stored ones
	$(PYTEST) --dist loadfile --no-loadscope-reorder --nbval --nbval-current-env \
		$(if $(RINGCAST_FIELD_DATA),$(FIELD)) $(AUDITS) $(NOTEBOOKS) $(SITE) $(REPORTS)

clean: ## remove build/ and the caches
	rm -rf build .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find lib tests -name __pycache__ -prune -exec rm -rf {} +
