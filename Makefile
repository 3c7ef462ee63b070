PYTHON ?= python3
NEWEST_PYTHON ?= 3.14
CORE_PYTHON ?= $(PYTHON)
BIN := .venv/bin
QUICK := -n 2 --dist loadfile -m 'not slow'

.PHONY: demo docs package test test-core test-lowest test-newest-python lint gpu spacy-model

demo: .venv/.installed
	$(BIN)/lexigraft demo

# In the order of the files, so that the long tests of the guides do not come last.
test: .venv/.developing spacy-model
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

# Installs lexigraft-core into a new environment, and tries it there. For another Python: CORE_PYTHON=python3.14
test-core: .venv/.developing
	$(BIN)/python scripts/check_core.py --python $(CORE_PYTHON)

# The quick tests with the lowest versions that pyproject.toml allows. It needs uv.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv-lowest
	uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable '.[chinese,gensim,test,transformers]'
	.venv-lowest/bin/pytest $(QUICK)

# The same on the newest Python, for which gensim has no build.
test-newest-python:
	uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv-newest
	uv pip install --quiet --python .venv-newest --editable '.[chinese,test,transformers]'
	.venv-newest/bin/pytest $(QUICK)

lint: .venv/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the manual into build/site, and fails on a broken link. Zensical reads mkdocs.yml.
docs: .venv/.developing
	$(BIN)/zensical build --clean --strict

# Builds the wheels and the source archives of both distributions into dist, and checks them.
package: .venv/.developing
	rm -rf dist
	$(BIN)/hatchling build
	cd core && ../$(BIN)/hatchling build --directory ../dist
	$(BIN)/twine check --strict dist/*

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
