PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-postgres lint lint-page bench soak

run: .venv/installed
	@$(BIN)/checkback serve

# Tests spend much of their time waiting for processes, so there are more workers than two cores.
test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist worksteal -q

test-postgres: .venv/installed-dev
	$(BIN)/pytest -n 3 -q --all-postgres -k postgres tests/engine

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The only target that needs Node.
lint-page:
	npm install --no-package-lock --no-audit --no-fund --silent
	npm run --silent check

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.night
	$(BIN)/python -m benchmarks.rendering
	$(BIN)/python -m benchmarks.speed

soak: .venv/installed-dev
	$(BIN)/python -m tests.crashes.soak

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Installing Checkback into .venv. This takes a minute, once."
	$(BIN)/pip install -q -e .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[$*]'
	@touch $@ .venv/installed
