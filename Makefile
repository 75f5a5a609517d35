# Each target installs what it needs into .venv, at the versions in requirements.lock.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock

.PHONY: run test test-slow install lint spec bench soak lock

run: .venv/.run
	@exec $(BIN)/overtrick serve $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

test-slow: .venv/.test
	$(BIN)/pytest -n 3 --dist loadfile -m slow $(ARGS)

install: .venv/.test .venv/.lint

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

spec: .venv/.run
	$(BIN)/python -m overtrick.api.spec > openapi.yaml.new
	mv openapi.yaml.new openapi.yaml

bench: .venv/.test .venv/.bench
	$(BIN)/python -m tests.benchmarks $(ARGS)

soak: .venv/.test
	SOAK=1 $(BIN)/pytest -s -m '' tests/trials tests/api/test_leaks.py tests/scheduler/test_outages.py $(ARGS)

lock: .venv/.python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock $(ARGS)

.venv/.python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Overtrick needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.run: .venv/.python pyproject.toml requirements.lock
	$(INSTALL) -e .
	@touch $@

.venv/.test .venv/.lint .venv/.bench: .venv/.%: .venv/.run
	$(INSTALL) -e '.[$*]'
	@touch $@
