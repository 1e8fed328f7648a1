PYTHON ?= python3
VENV ?= .venv
READY := $(VENV)/.installed
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
BUILD_CACHE ?= build/cache

ARCH ?= $(shell dpkg --print-architecture)

.PHONY: demo demo-web test lint install deb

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

# Built in a copy, since dpkg-buildpackage writes in the tree and beside it.
deb: WORK = build/$(ARCH)
deb:
	dpkg-checkbuilddeps || { $(SUDO) apt-get update -qq && $(SUDO) apt-get build-dep -y -qq ./; }
	rm -rf $(WORK) && mkdir -p $(WORK)/repcam dist
	cp -r debian docs edge firmware_config systemd tools pyproject.toml *.md LICENSE $(WORK)/repcam
	cd $(WORK)/repcam && BUILD_CACHE=$(abspath $(BUILD_CACHE)) \
		dpkg-buildpackage --build=binary --host-arch $(ARCH) --no-check-builddeps --no-sign
	mv $(WORK)/repcam_*.deb dist
	rm -rf $(WORK)

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable ".[tools,dev]"
	touch $@
