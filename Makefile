PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
# Small chunks, or one worker is left with all the slow tests at the end.
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --maxschedchunk=4
PORT ?= 8000

.PHONY: install install-dev install-train demo test quick check drill lock pictures translations

install: .venv/base.stamp
install-dev: .venv/dev.stamp
install-train: .venv/train.stamp

# pip, not python: without Debian's python3-venv, a failed attempt leaves only the latter.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "PaddyWatch needs Python 3.11 or later. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/base.stamp: pyproject.toml requirements.lock | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

.venv/%.stamp: .venv/base.stamp
	$(PIP) --editable '.[$*]'
	@touch $@

# Only the checks need Node.
node_modules/.package-lock.json: package.json package-lock.json
	@command -v npm >/dev/null || { echo "Checking the browser scripts needs Node.js 18.19 or later, with npm."; exit 1; }
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

demo: install
	$(BIN)/paddywatch demo --port $(PORT) $(if $(PHOTOS),--photos "$(PHOTOS)")

test: install-dev
	$(PYTEST) $(ARGS)

# Under a minute: the tests nearest to what has changed, then some from every file.
quick: install-dev
	$(PYTEST) --quick --quiet $(ARGS)

check: install-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

bench-%: install-dev
	@$(BIN)/python -m benchmarks.$* $(ARGS)

drill: install-dev
	@$(BIN)/python -m benchmarks.drill $(ARGS)

# Needs Chromium.
pictures: install-dev
	$(BIN)/python -m tests.pictures $(ARGS)

# Needs uv. Keeps the versions already locked, unless ARGS=--upgrade.
lock:
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock $(ARGS)

# Needs GNU gettext.
translations: install-dev
	$(BIN)/python manage.py makemessages --all --no-location --no-obsolete --no-wrap --ignore tests --ignore build --ignore node_modules
	for po in paddywatch/locale/*/LC_MESSAGES/django.po; do msgfmt --check --output-file $${po%.po}.mo $$po || exit; done
