# The environment comes from conda-forge if a conda tool is on PATH. `make CONDA=` uses pip alone.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test html reproduce bench env

book: env
	$(BIN)/topicbook build

test: env
	$(BIN)/pytest

html: .venv-html/.ready
	.venv-html/bin/topicbook build --recorded-only

reproduce: env
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[contest]"
	$(BIN)/python -m pip install --quiet --no-deps --requirement notebooks/replications/peers.txt
	$(BIN)/topicbook reproduce $(CHAPTER)

bench: env
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target .venv-peers --requirement benchmarks/peers.txt
	PYTHONPATH="$(CURDIR)/.venv-peers" $(BIN)/python benchmarks/run.py $(ROWS)

env: .venv/.ready

.venv/.ready: environment.yml pyproject.toml constraints.txt
ifneq ($(CONDA),)
	test -x $(BIN)/pip || $(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
else
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
endif
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[neural,cluster,course,dev]"
	touch $@

.venv-html/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@
