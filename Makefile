PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test
INSTALLED := $(VENV)/installed-$(EXTRAS)
UV := $(VENV)/bin/uv
FLOORS ?= $(VENV)/floors
TOOLS := $(VENV)/tools
# What `test` and `floors` give to pytest.
TESTS ?= -n 2

export PATH := $(PATH):$(abspath $(TOOLS))/bin

.PHONY: demo test lint floors install tools

demo: $(INSTALLED)
	$(VENV)/bin/python examples/demo.py

test: $(INSTALLED)
	$(VENV)/bin/python -m pytest $(TESTS)

lint:
	$(MAKE) install EXTRAS=ci
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

# The tests, with each dependency at the lowest version that pyproject.toml allows.
floors: $(FLOORS)/installed
	NUMBA_CACHE_DIR=$(abspath $(FLOORS))/kernels $(FLOORS)/bin/python -m pytest $(TESTS)

install: $(INSTALLED)

tools: $(TOOLS)/installed

# uv, because pip takes minutes over these packages.
$(UV):
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt uv

$(INSTALLED): pyproject.toml constraints.txt | $(UV)
	$(UV) pip install --quiet --python $(VENV) --compile-bytecode --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@

# Programs that some tests run. The generator needs another typer than ours.
$(TOOLS)/installed: | $(UV)
	$(UV) venv --quiet --clear --python $(VENV) $(TOOLS)
	$(UV) pip install --quiet --python $(TOOLS) openapi-python-client==0.29.1
	npm install --silent --no-save --no-package-lock --prefix $(VENV) axe-core@4.10.3
	touch $@

$(FLOORS)/installed: pyproject.toml | $(UV)
	$(UV) venv --quiet --clear --python $(VENV) $(FLOORS)
	$(UV) pip compile --quiet --python $(FLOORS) --resolution lowest-direct --no-deps --extra s3 pyproject.toml \
		--output-file $(FLOORS)/lowest.txt >/dev/null
	$(UV) pip install --quiet --python $(FLOORS) --constraint $(FLOORS)/lowest.txt --editable ".[s3,test]" "moto[server]"
	touch $@
