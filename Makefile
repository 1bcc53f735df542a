PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test
INSTALLED := $(VENV)/installed-$(EXTRAS)

.PHONY: demo test lint install

demo: $(INSTALLED)
	$(VENV)/bin/python examples/demo.py

test: $(INSTALLED)
	$(VENV)/bin/python -m pytest -n 2

lint:
	$(MAKE) install EXTRAS=ci
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

install: $(INSTALLED)

# uv, because pip takes minutes over these packages.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt uv
	$(VENV)/bin/uv pip install --quiet --python $(VENV) --compile-bytecode --constraint constraints.txt --editable ".[$(EXTRAS)]"
	$(if $(filter ci,$(EXTRAS)),npm install --silent --no-save --no-package-lock --prefix $(VENV) axe-core@4.10.3)
	touch $@
