PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint spacy-model

demo: .venv/.installed
	$(BIN)/lexigraft demo

test: .venv/.developing spacy-model
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Only tags and parses need the model, and their tests are skipped without it.
spacy-model: .venv/.installed
	$(BIN)/python scripts/install_spacy_model.py || echo "Going on without spaCy's English model."

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
