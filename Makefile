PYTHON ?= python3
PYTHON_FOR_PEERS ?= python3.14

BIN := .venv/bin
NEEDED := $(shell cat .python-version)
# Given to a Python of any age, this fails with the cause unless that Python is new enough.
CHECK_VERSION := -c 'import platform, sys; sys.version_info >= tuple(map(int, "$(NEEDED)".split("."))) or sys.exit( \
	"tempcast needs Python $(NEEDED) or newer, but " + sys.executable + " is Python " + platform.python_version() + \
	". Install Python $(NEEDED), then run make with PYTHON=python$(NEEDED).")'

.PHONY: install demo test test-slim lint benchmarks

install: .venv/installed

# A .venv from an older Python is replaced.
.venv/installed: pyproject.toml .python-version
	@$(BIN)/python $(CHECK_VERSION) 2>/dev/null || { $(PYTHON) $(CHECK_VERSION) && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q tempcast plugins  # as pip does for an install that is not editable
	touch $@

demo: install
	$(BIN)/tempcast demo

# One thread for each test process. More would fight over the cores, and take several times as long.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slim: install
	$(BIN)/pytest -m slim tests/project/test_slim.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON_FOR_PEERS) -m venv --clear .peers
	.peers/bin/pip install --quiet --requirement $<
	touch $@

benchmarks: install .peers/installed
	$(BIN)/python -m benchmarks.speed
