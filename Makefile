PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint messages

setup: .venv/installed

.venv/installed: requirements.txt requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -r requirements.txt -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: setup
	$(BIN)/python manage.py demo

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After changing interface text: add the new strings to the catalogues, translate them, and run it again.
messages: setup
	$(BIN)/python manage.py makemessages --all --no-location --no-obsolete --no-wrap -i tests -i benchmarks -i docs -i build
	$(BIN)/python manage.py compilemessages -i .venv
