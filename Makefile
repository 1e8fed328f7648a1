PYTHON ?= python3
VENV ?= .venv
READY := $(VENV)/.installed

.PHONY: demo demo-web test lint install

demo: $(READY)
	$(VENV)/bin/repcam demo

demo-web: $(READY)
	$(VENV)/bin/repcam demo --web

# The kernels are compiled once first, rather than by each worker.
test: $(READY)
	$(VENV)/bin/python -m repcam.jit
	$(VENV)/bin/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache --no-logo

install: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable ".[tools,dev]"
	touch $@
