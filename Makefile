# Each target sets up what it needs. Python and make are enough: uv finds or fetches the
# version that .python-version names.
PYTHON ?= python3
BIN := .venv/bin
UV := $(shell command -v uv 2>/dev/null || echo .uv/bin/uv)

.PHONY: book lab test lint results bench

book: .venv/.installed
	$(BIN)/braincurves book

lab: .venv/.installed-workshop
	$(BIN)/braincurves lab $(ARGS)

# Each of the two processes keeps to one core, unless a test asks for workers.
test: .venv/.installed-all
	OPENBLAS_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.installed-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

results: .venv/.installed
	$(BIN)/braincurves results $(ARGS)

bench: .venv/.installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --no-dev
	touch $@

.venv/.installed-workshop: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --no-dev --extra workshop
	touch $@ .venv/.installed

.venv/.installed-all: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --extra cluster --extra workshop
	touch $@ .venv/.installed .venv/.installed-workshop

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv
