# Each target does its own set-up, from the versions in constraints.txt.
PYTHON ?= python3
DIR = .
ARGS =

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
PYTEST = $(BIN)/python $(MEASURE) -m pytest --numprocesses auto
NODE_PACKAGES := tests/node/node_modules/.installed
# Without npm, the tests that need its packages skip and say so.
OPTIONAL_NODE_PACKAGES := $(if $(shell command -v npm),$(NODE_PACKAGES))

.PHONY: help install serve test test-all coverage lint bench docs

help:
	@echo 'make serve     serve DIR (.), with the options in ARGS'
	@echo 'make install   only install .venv/bin/readroom'
	@echo 'make test      run the quick tests, with the pytest arguments in ARGS'
	@echo 'make test-all  run the slow ones too: kills, soaks, stalls and other programs'
	@echo 'make coverage  run both and report branch coverage'
	@echo 'make lint      check style, types and layers'
	@echo 'make bench     run the benchmarks (needs Node.js and ripgrep)'
	@echo 'make docs      rewrite the tool reference'

install: .venv/.runtime

serve: .venv/.runtime
	@exec $(BIN)/readroom serve "$(DIR)" $(ARGS)

test: .venv/.dev $(OPTIONAL_NODE_PACKAGES)
	$(PYTEST) -m 'not slow' $(ARGS)

test-all: .venv/.dev $(OPTIONAL_NODE_PACKAGES)
	$(PYTEST) $(ARGS)

coverage: .venv/.dev
	$(BIN)/coverage erase
	$(MAKE) test MEASURE='-m coverage run'
	$(MAKE) test-all MEASURE='-m coverage run' ARGS='-m slow'
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv/markitdown/.installed $(NODE_PACKAGES)
	$(BIN)/python -m tests.benchmarks $(ARGS)

docs: .venv/.dev
	$(BIN)/python -m tests.support.tool_reference

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev,postgres]'
	@touch $@ .venv/.runtime

.venv/markitdown/.installed: | $(BIN)/pip
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check 'markitdown[docx,xlsx,xls,pptx,pdf]==0.1.10'
	@touch $@

$(NODE_PACKAGES): tests/node/package.json
	cd tests/node && npm install --no-package-lock --no-audit --no-fund --loglevel error
	@touch $@
