# Everything is installed into .venv. To choose the interpreter: make demo PYTHON=/path/to/python

NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# ONNX Runtime's wheels lag behind the newest Python, so a version known to have them comes first.
KNOWN = -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
first_python = $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p $(1) 2>/dev/null && echo $$p && break; done)
PYTHON ?= $(or $(call first_python,$(KNOWN)),$(call first_python,$(NEW_ENOUGH)))
BIN = .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL = @echo "Installing packages and building the page. This takes a minute or two."; \
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
from_conda_forge = @command -v micromamba >/dev/null || { \
	echo "$(1) is installed with micromamba, which was not found. Install either; the tests also look on PATH."; \
	exit 1; } >&2; \
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/$(1)" --override-channels --channel conda-forge $(2)
# Installing builds the page.
PAGE = $(wildcard ui/*.* ui/src/* ui/src/*/*)

.PHONY: demo test record servers cypher lint lint-code lint-format lint-types lint-layers lint-page docs

demo: .venv/has-factwalk
	$(BIN)/factwalk ask "Where did Barack Obama's spouse study?" --graph demo

# Many tests start a process, and each would compile the package anew where Python writes no cache.
test: .venv/has-test
	@$(BIN)/python -m compileall -q src
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Asks the default model again for the replies that the tests of prompts replay.
record: .venv/has-test
	RECORD_WITH_HOME="$$($(BIN)/python -c 'from factwalk.settings import load_settings as s; print(s().home)')" \
		$(BIN)/python -m pytest $$(grep -rl --include='test_*.py' real_replies tests)

# Real servers for the tests of the back ends, which are skipped without them.
servers: .venv/has-servers .venv/ollama/bin/ollama .venv/virtuoso/bin/virtuoso-t

# Neo4j's own analyser reads the statements that the back end sends.
cypher: .venv/has-test .venv/has-servers .venv/cypher/node_modules
	$(BIN)/python -m pytest -m analyser tests/graphs/neo4j

lint: lint-code lint-format lint-types lint-layers lint-page
lint-code: .venv/has-dev
	$(BIN)/ruff check .
lint-format: .venv/has-dev
	$(BIN)/ruff format --check .
lint-types: .venv/has-dev
	$(BIN)/mypy src
lint-layers: .venv/has-dev
	$(BIN)/lint-imports
lint-page: ui/node_modules/.bin/eslint .venv/has-dev
	cd ui && export PATH="$(CURDIR)/$(BIN):$$PATH" && npm run --silent lint && npm run --silent types && npm run --silent format:check

docs: .venv/has-factwalk
	$(BIN)/python docs/update_cli.py

.venv/has-pip:
	@"$(or $(PYTHON),python3)" $(NEW_ENOUGH) 2>/dev/null || { \
		echo "factwalk needs Python 3.11 or later; found $$("$(or $(PYTHON),python3)" --version 2>/dev/null || echo none)."; \
		echo "Install it, or say where it is: make $(MAKECMDGOALS) PYTHON=/path/to/python"; exit 1; } >&2
	"$(PYTHON)" -m venv .venv
	@touch $@

.venv/has-factwalk: pyproject.toml $(PAGE) | .venv/has-pip
	$(INSTALL) .
	@touch $@

.venv/has-test .venv/has-dev: .venv/has-%: pyproject.toml $(PAGE) | .venv/has-pip
	$(INSTALL) ".[$*]"
	@touch $@ .venv/has-factwalk .venv/has-test

ui/node_modules/.bin/eslint: ui/package-lock.json
	cd ui && npm ci --loglevel=error
	@touch $@

.venv/has-servers: pyproject.toml | .venv/has-pip
	$(INSTALL) ".[servers]"
	@touch $@

.venv/ollama/bin/ollama: | .venv/has-pip
	$(call from_conda_forge,ollama,'ollama=*=cpu*')

.venv/virtuoso/bin/virtuoso-t: | .venv/has-pip
	$(call from_conda_forge,virtuoso,virtuoso-opensource)

.venv/cypher/node_modules: | .venv/has-pip
	npm install --loglevel=error --ignore-scripts --prefix .venv/cypher @neo4j-cypher/language-support@2.0.0-next.38
