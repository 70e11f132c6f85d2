PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BOUNDS := branching learned_luck luck memory_safety playthroughs properties ranges solver
OLDEST := $(addprefix tests/env/test_,aec.py single_agent.py gymnasium_conventions.py playthroughs.py) \
	tests/agents/test_loading.py $(addprefix tests/experiments/test_,released_files.py first_steps.py)

.PHONY: quickstart test test-oldest test-bounds lint bench

quickstart: .venv/installed
	$(BIN)/omaha run self-play

test: .venv/installed-test
	$(BIN)/python -m pytest -n 2

# Torch comes from conda-forge, because PyPI's build of 2.4 for Linux brings gigabytes of GPU libraries.
test-oldest:
	micromamba create -q -y -p ./.venv-oldest -c conda-forge python=3.11 pip numpy=1.26.0 "pytorch=2.4.*=cpu_generic*"
	.venv-oldest/bin/python -m pip install --quiet --constraint constraints-oldest.txt --editable . pytest pytest-xdist hypothesis
	.venv-oldest/bin/python -m pytest -n 2 $(OLDEST)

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
