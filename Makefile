# The first Python here that is new enough. `make PYTHON=/path/to/python` chooses another.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# Most tests wait on a server, so there are more workers than cores.
WORKERS ?= 4
PYTEST := $(BIN)/python -m pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder -p lab.spread_waits
WITHOUT_SERVERS := $(BIN)/python -m pytest -q -n auto --dist worksteal -p lab.without_servers
# These play hours of polls, or try thousands of cases.
LONG_TESTS := monitor replay backtest clusters advice/test_group.py simulator/test_lessons.py \
	kafka/test_managed_services.py audit/engine/test_fixes.py store/test_salvage.py
OLDER_KAFKA := 3.9.2
KAFKA_VERSIONS ?= 3.3.2 3.9.2 4.3.1 4.4.0
# Installs the programs that are missing, and puts Java and Maven on the path.
WITH_PROGRAMS = PATH="$$($(BIN)/python -m lab.programs)" && export PATH &&
# Some images set it, and then every process compiles the product and the tests anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo check check-all test test-matrix servers lint format generate golden constraints

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: $(VENV)/has-runtime ## serve a simulated cluster; flags go in ARGS
	$(BIN)/kafka-headroom demo $(ARGS)

check: lint ## linters, and the short tests that need no server
	$(WITHOUT_SERVERS) $(addprefix --ignore=tests/,$(LONG_TESTS))

check-all: lint ## the same with the long ones, which a change to collect/ or forecast/ needs
	$(WITHOUT_SERVERS)

test: $(VENV)/has-dev ## linters, every test on Kafka 4.3.1, and the contract suite on 3.9.2
	$(MAKE) --no-print-directory -j 2 lint servers
	$(WITH_PROGRAMS) $(PYTEST) && KAFKA_VERSION=$(OLDER_KAFKA) $(PYTEST) tests/contract

test-matrix: $(VENV)/has-kerberos ## the tests that start a broker, on each of KAFKA_VERSIONS
	$(WITH_PROGRAMS) failed= && for version in $(KAFKA_VERSIONS); do \
		echo "Kafka $$version"; \
		KAFKA_VERSION=$$version $(PYTEST) -p lab.real_broker || failed="$$failed $$version"; \
	done && { test -z "$$failed" || { echo "Failed on Kafka$$failed"; exit 1; }; }

servers: $(VENV)/has-kerberos
	$(WITH_PROGRAMS) $(BIN)/python -m lab.kafka

lint: $(VENV)/has-dev ## ruff, mypy and the import rules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/has-dev ## apply ruff's fixes and layout
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

generate: $(VENV)/has-dev ## rewrite the rule files, served runbooks, dashboards and reference pages from their sources
	$(BIN)/python -m rules.generate
	$(BIN)/python -m rules.runbooks
	$(BIN)/python -m dashboards.generate
	$(BIN)/python -m kafka_headroom.simulator.scenario.schema > docs/scenario.schema.json
	$(BIN)/python -m kafka_headroom.simulator.scenario.reference > docs/scenarios.md
	$(BIN)/python -m kafka_headroom.cli.reference > docs/commands.md
	$(BIN)/python -m kafka_headroom.report.audit.checks_page > docs/checks.md
	$(BIN)/python -m kafka_headroom.metrics.reference docs/metrics.md

golden: $(VENV)/has-dev ## record anew what each scenario's polls say
	$(BIN)/python -m tests.replay.recording

constraints: ## pin the newest versions that pyproject.toml allows
	scratch="$$(mktemp -d)" && trap 'rm -r "$$scratch"' EXIT && $(PYTHON) -m venv "$$scratch" && \
	"$$scratch/bin/pip" install --quiet --editable '.[dev,kerberos,msk]' && \
	"$$scratch/bin/pip" freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later is needed: install it, or run make PYTHON=/path/to/python"; exit 2; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

$(VENV)/has-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev,msk]'
	@touch $@ $(VENV)/has-runtime

# Apart, since gssapi is compiled against MIT's headers, which `make check` should not need.
$(VENV)/has-kerberos: $(VENV)/has-dev
	$(WITH_PROGRAMS) $(INSTALL) --editable '.[kerberos]'
	@touch $@
