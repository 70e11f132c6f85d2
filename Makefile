PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BOUNDS := branching learned_luck luck memory_safety playthroughs properties ranges solver

.PHONY: quickstart test test-oldest test-bounds lint bench

quickstart: .venv/installed
	$(BIN)/omaha run self-play

test: .venv/installed-test
	$(BIN)/python -m pytest -n 2

test-oldest:
	$(PYTHON) -m venv .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet --constraint constraints-oldest.txt --editable . pytest hypothesis
	.venv-oldest/bin/python -m pytest tests/env/test_aec.py tests/env/test_single_agent.py tests/env/test_playthroughs.py

test-bounds: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -n 2 $(addprefix tests/env/test_,$(addsuffix .py,$(BOUNDS)))

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .typecheck
	ln -sfn ../agents .typecheck/omaha_agents
	ln -sfn ../experiments .typecheck/omaha_experiments
	$(BIN)/mypy -p omaha_env -p omaha_agents -p omaha_experiments
	$(BIN)/lint-imports --no-cache

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.speed --plot docs/images/throughput.png

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[$*]"
	touch $@
