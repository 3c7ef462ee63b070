PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint gpu spacy-model

demo: .venv/.installed
	$(BIN)/lexigraft demo

test: .venv/.developing spacy-model
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Checks the engines on a GPU, and times them beside gensim: make gpu TEXT=corpus FIVE=benchmarks
gpu: .venv/.developing
	$(if $(TEXT),,$(error Name a corpus, as in: make gpu TEXT=texts/))
	$(BIN)/python -c "import sys, torch; torch.cuda.is_available() or sys.exit('There is no GPU here.')"
	$(BIN)/pytest tests/test_gpu.py tests/kernels/test_triton.py
	$(BIN)/python scripts/benchmark_training.py "$(TEXT)" $(if $(FIVE),--similarity "$(FIVE)") --device cuda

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
