PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-postgres lint lint-page opencode bench soak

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

# Only this target and the next need Node. It also installs axe-core, for the tests of the page.
lint-page:
	npm install --no-package-lock --no-audit --no-fund --silent
	npm run --silent check

# Without it, the tests of the real OpenCode are skipped.
opencode: | $(BIN)/python
	npm install --prefix .venv/opencode --no-package-lock --no-audit --no-fund --silent \
		opencode-ai@1.19.5

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.night
	$(BIN)/python -m benchmarks.load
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
