# Targets that show, test, lint and measure ptrace. The top Makefile includes this file.
# Those that install packages do their work in a sub-make, which looks for the libraries afresh.

# The distribution's Python, which sees the packages that `make setup` installs.
PYTHON ?= /usr/bin/python3
export PYTHONDONTWRITEBYTECODE := 1

# The tools that test and lint the HTML page. Building ptrace needs none of them.
NODE_MODULES := tests/browser/node_modules
NODE_TOOLS := $(NODE_MODULES)/.package-lock.json

$(NODE_TOOLS): tests/browser/package-lock.json
	@command -v npm >/dev/null || tests/setup.sh npm
	@echo "Installing the packages of tests/browser/package.json"
	@npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund --loglevel error

.PHONY: setup demo bench

setup:
	@tests/setup.sh build test lint bench
	@$(MAKE) $(NODE_TOOLS)

demo:
	@tests/setup.sh build
	@$(MAKE) all
	@tests/demo.sh $(BUILD)/ptrace

# ONLY="sched kmem" runs the rows whose area or name has one of those words.
bench:
	@tests/setup.sh build bench
	@$(MAKE) all $(NODE_TOOLS)
	@PTRACE=$(BUILD)/ptrace PYTHONPATH=tests $(PYTHON) -m bench $(ONLY)

# ---- Tests ----

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
SANITIZED := $(BUILD)/sanitize
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
REPORTS := $(BUILD)/tests.xml $(SANITIZED)/tests.xml

# CORPUS=FOLDER also reads the recordings from other machines that its MANIFEST.tsv lists.
pytest = CORPUS=$(CORPUS) PTRACE=$(1)/ptrace $(PYTHON) -m pytest -q -n auto --junitxml=$(1)/tests.xml

.PHONY: test test-unit test-cli test-browser test-programs sanitized-programs

test:
	@tests/setup.sh build test
	@$(MAKE) test-programs sanitized-programs $(NODE_TOOLS)
	@rm -f $(REPORTS)
	@status=0; once="tests/browser tests/install"; for build in $(BUILD) $(SANITIZED); do \
		echo "Testing $$build/ptrace"; $(call pytest,$$build) tests/unit tests/cli $$once || status=1; \
		once=; \
	done; $(PYTHON) tests/support/tally.py $(REPORTS) && exit $$status

test-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

test-cli: all
	@$(call pytest,$(BUILD)) tests/cli

test-browser: all $(NODE_TOOLS)
	@$(call pytest,$(BUILD)) tests/browser

test-programs: all $(UNIT_TESTS)

sanitized-programs:
	@$(MAKE) BUILD=$(SANITIZED) CFLAGS="$(SANITIZE)" test-programs

$(UNIT_TESTS): %: %.o $(filter-out %/core/cli/main.o,$(OBJECTS))
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) -lcmocka

# ---- Other builds ----

.PHONY: test-builds test-arm64

# From a clone and from a tarball of the last commit, with gcc and clang, and lacking libraries.
test-builds:
	@tests/setup.sh build test
	@$(PYTHON) -m pytest -q tests/builds

# ONLY="sched report" runs those of tests/cli.
test-arm64:
	@tests/setup.sh build test arm64
	+@PYTHON=$(PYTHON) tests/builds/arm64.sh $(BUILD)/arm64 $(ONLY)

# ---- Fuzzing ----

FUZZ := -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all
STAND_INS := find_probes remove_orphaned_probes perf_event_open tracefs_tracing_dir mmap munmap

.PHONY: fuzz

# ONLY="perfdata text" runs those targets, and SECONDS=60 each for that long.
fuzz:
	@tests/setup.sh build fuzz
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(FUZZ)" $(BUILD)/fuzz/fuzzer
	@PYTHONPATH=tests $(PYTHON) -m fuzz $(BUILD)/fuzz $(if $(SECONDS),--seconds $(SECONDS)) $(ONLY)

$(BUILD)/fuzzer: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c)) $(filter-out %/core/cli/main.o,$(OBJECTS))
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $(STAND_INS:%=-Wl,--wrap=%) -o $@ $^ $(LIBRARY_LIBS)

# ---- Tests on older kernels, under QEMU ----

.PHONY: test-guest recordings

# ONLY="kprobe recordings" runs those cases, and KERNELS=6.1 that kernel.
test-guest:
	@tests/setup.sh build guest
	@$(MAKE) all
	@PTRACE=$(BUILD)/ptrace tests/guest/run.sh $(ONLY)

# Both kernels' recordings go together, as they share the workloads' binaries.
recordings:
	@$(MAKE) test-guest ONLY=recordings KERNELS="6.1 6.12"
	@for made in build/guest/recordings/*; do \
		rm -rf tests/recordings/$${made##*/} && cp -r $$made tests/recordings/ || exit; \
	done
	@cd tests/recordings/symfs/opt/work/bin && for name in *; do cp $(CURDIR)/build/workloads/$$name .; done

# ---- Lint ----

files_named = $(sort $(shell find $(wildcard core formats plugins scripts tests docs) \
	-name node_modules -prune -o -name '$(1)' -print))
C_FILES := $(call files_named,*.c)
PAGE_FILES := $(foreach kind,js css html,$(call files_named,*.$(kind)))
PRETTIER := $(NODE_MODULES)/.bin/prettier --log-level warn --print-width 100
BLACK := $(PYTHON) -m black --quiet --line-length 100

.PHONY: lint format lint-all lint-c lint-layout lint-lua lint-shell lint-python lint-page

lint:
	@tests/setup.sh build lint
	@$(MAKE) --keep-going --output-sync BUILD=$(BUILD)/lint CFLAGS=-O2 WERROR=1 lint-all
	@echo "Lint is clean"

lint-all: lint-layout lint-lua lint-shell lint-python lint-page lint-c

lint-c: all $(C_FILES:%.c=$(BUILD)/%.tidy)

# A stamp depends on the object, and so on the source, its headers and the flags.
$(C_FILES:%.c=$(BUILD)/%.tidy): $(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	@echo "  TIDY  $*.c"
	@clang-tidy --quiet $*.c -- $(COMPILE) $(call flags_for,$*.c) -fno-caret-diagnostics
	@touch $@

lint-layout:
	@clang-format --dry-run --Werror $(call files_named,*.[ch])

lint-lua:
	@luacheck --quiet $(call files_named,*.lua)

lint-shell:
	@shellcheck .ci/run core/install/bash/ptrace $(call files_named,*.sh)

lint-python:
	@$(BLACK) --check --diff tests
	@$(PYTHON) -m flake8 tests
	@$(PYTHON) -m mypy --config-file tests/mypy.ini --no-error-summary tests

lint-page: $(NODE_TOOLS)
	@$(PRETTIER) --check $(PAGE_FILES)
	@$(NODE_MODULES)/.bin/eslint --config tests/browser/eslint.config.js $(filter %.js,$(PAGE_FILES))
	@$(NODE_MODULES)/.bin/stylelint --config tests/browser/stylelint.json $(filter %.css,$(PAGE_FILES))

format: $(NODE_TOOLS)
	@tests/setup.sh lint
	@clang-format -i $(call files_named,*.[ch])
	@$(BLACK) tests
	@$(PRETTIER) --write $(PAGE_FILES)

-include $(patsubst %.c,$(BUILD)/%.d,$(filter-out $(SOURCES),$(C_FILES)))
