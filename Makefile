# Every target sets up .venv by itself: Python 3.11 or later and make are all it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: takeover test lint

takeover: .venv/runtime
	$(BIN)/simkit run takeover lv=20 --plot out/takeover.png

test: .venv/dev
	$(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runtime: requirements.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -c requirements.lock -e .
	touch $@

.venv/dev: requirements.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.lock -e .
	touch $@ .venv/runtime
