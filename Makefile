PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
# The test models are too small for a second thread to help, so run two processes.
# Files are scheduled in the order of `testpaths`, slowest tier first, so the workers finish together.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: install demo test test-unit lint pytest benchmark

install: .venv/.installed

# fairseq compiles against torch, so build isolation would install torch a second time.
# -O0 shortens the build. The performance-critical extensions override it with -O3.
.venv/.installed: setup.py constraints.txt .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' \
		|| { echo "Python 3.14 or later is required: make PYTHON=... $(MAKECMDGOALS)"; exit 1; }
	$(PYTHON) -m venv --clear .venv
	$(PIP_INSTALL) torch numba cython setuptools
	printf '[build_ext]\nparallel = 2\n' >.venv/build.cfg
	CXXFLAGS=-O0 DIST_EXTRA_CONFIG="$(CURDIR)/.venv/build.cfg" \
		$(PIP_INSTALL) --no-build-isolation --editable '.[dev]'
	touch $@

demo: install
	recipes/demo.sh runs/demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/shellcheck --external-sources --source-path=SCRIPTDIR .ci/run recipes/*.sh tests/*.sh

test: install
	$(MAKE) --jobs 2 --output-sync lint pytest

test-unit: install
	$(PYTEST) tests/unit

# Precompile the bytecode, which hundreds of test subprocesses would otherwise each compile.
pytest: install
	$(BIN)/python -m compileall -q ldnmt_fairseq
	$(PYTEST)

benchmark: install
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.tagging
