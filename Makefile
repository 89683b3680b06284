# Every target sets up .venv by itself: Python 3.11 or later and make are all it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: takeover test notebooks lint reports check bench lock

takeover: .venv/runtime
	$(BIN)/simkit run takeover lv=20 --plot out/takeover.png

test: .venv/dev
	$(BIN)/pytest -q -n auto

notebooks: .venv/notebooks
	$(BIN)/jupyter lab notebooks

reports: .venv/runtime
	$(BIN)/simkit report experiments

check: .venv/runtime
	$(BIN)/simkit check experiments

bench: .venv/dev
	$(BIN)/python benchmarks/run.py

lock: | $(BIN)/python
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock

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

.venv/notebooks: requirements.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -c requirements.lock -e ".[notebooks]"
	touch $@ .venv/runtime

.venv/dev: requirements.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.lock -e .
	touch $@ .venv/runtime .venv/notebooks
