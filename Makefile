# Needs Python 3.11 or newer. Each target sets up .venv by itself. ARGS go to the command, as in: make run ARGS="--port 9000"

NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do $$name $(NEW_ENOUGH) && echo $$name && break; done)
BIN = .venv/bin

.PHONY: run lab test lint lowest binder benchmark clean

run: .venv/.run
	$(BIN)/boundlib dashboard $(ARGS)

lab: .venv/.lab
	$(BIN)/jupyter lab notebooks $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/mypy

# A new user's first steps, on the lowest versions that pyproject.toml allows.
lowest: .venv/.test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv/lowest playwright pytest
	.venv/lowest/bin/python -m pytest .ci/first_run.py $(ARGS)

binder: .venv/.test
	$(BIN)/python -m binder.rehearse $(ARGS)

benchmark: .venv/.benchmark
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv dist

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "No Python 3.11 or newer was found. Name one: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable .
	touch $@

.venv/.lab .venv/.test .venv/.benchmark: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable ".[$*]"
	touch $@ .venv/.run
