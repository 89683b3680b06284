# Every target sets up .venv by itself: Python 3.15 or later and make are all it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: takeover test notebooks docs read-docs lint reports check bench lock

takeover: .venv/runtime
	$(BIN)/simkit run takeover lv=20 --plot out/takeover.png

test: .venv/dev
	$(BIN)/pytest -q -n auto

# JupyterLab opens nothing above its root, and the notebooks link to ../docs.
notebooks: .venv/notebooks
	$(BIN)/jupyter lab --notebook-dir=. notebooks/00-tour.ipynb

docs: .venv/dev
	$(BIN)/python -m mkdocs build --strict

read-docs: .venv/dev
	$(BIN)/python -m mkdocs serve --open

reports: .venv/runtime
	$(BIN)/simkit report experiments

check: .venv/runtime
	$(BIN)/simkit check experiments

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/run.py

lock: | .venv/python-3.15
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q --upgrade pyproject.toml --extra dev --universal --python-version 3.15 --no-header --no-annotate -o requirements.lock

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Stops make with one line. An environment that an older Python made is made anew.
need_python = $(if $(shell $(PYTHON) -c "import sys; sys.version_info >= (3, 15) and print(1)" 2>/dev/null),,\
	$(error simkit needs Python 3.15 or later, and $(PYTHON) is not. Install it, then: make PYTHON=python3.15))

.venv/python-3.15:
	$(need_python)$(PYTHON) -m venv --clear .venv
	touch $@

# Numba holds NumPy back, so the benchmarks have an environment of their own.
.venv-bench/ready: pyproject.toml
	$(need_python)$(PYTHON) -m venv --clear .venv-bench
	.venv-bench/bin/python -m pip install -q -e ".[bench]"
	touch $@

.venv/runtime: requirements.lock pyproject.toml | .venv/python-3.15
	$(BIN)/python -m pip install -q -c requirements.lock -e .
	touch $@

.venv/notebooks: requirements.lock pyproject.toml | .venv/python-3.15
	$(BIN)/python -m pip install -q -c requirements.lock -e ".[notebooks]"
	touch $@ .venv/runtime

.venv/dev: requirements.lock pyproject.toml | .venv/python-3.15
	$(BIN)/python -m pip install -q -r requirements.lock -e .
	touch $@ .venv/runtime .venv/notebooks
