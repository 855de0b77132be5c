# Targets that show, test, lint and measure ptrace. The top Makefile includes this file.
# Those that install packages do their work in a sub-make, which looks for the libraries afresh.

# The distribution's Python, which sees the packages that `make setup` installs.
PYTHON ?= /usr/bin/python3
export PYTHONDONTWRITEBYTECODE := 1

.PHONY: setup demo bench

setup:
	@tests/setup.sh build test lint bench

demo:
	@tests/setup.sh build
	@$(MAKE) all
	@tests/demo.sh $(BUILD)/ptrace

# ONLY="sched kmem" runs the rows whose area or name has one of those words.
bench:
	@tests/setup.sh build bench
	@$(MAKE) all
	@PTRACE=$(BUILD)/ptrace PYTHONPATH=tests $(PYTHON) -m bench $(ONLY)

# ---- Tests ----

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
SANITIZED := $(BUILD)/sanitize
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
REPORTS := $(BUILD)/tests.xml $(SANITIZED)/tests.xml

# CORPUS=FOLDER also reads the recordings from other machines that its MANIFEST.tsv lists.
pytest = CORPUS=$(CORPUS) PTRACE=$(1)/ptrace $(PYTHON) -m pytest -q -n auto --junitxml=$(1)/tests.xml

.PHONY: test test-unit test-cli test-programs sanitized-programs

test:
	@tests/setup.sh build test
	@$(MAKE) test-programs sanitized-programs
	@rm -f $(REPORTS)
	@status=0; for build in $(BUILD) $(SANITIZED); do \
		echo "Testing $$build/ptrace"; $(call pytest,$$build) tests/unit tests/cli || status=1; \
	done; $(PYTHON) tests/support/tally.py $(REPORTS) && exit $$status

test-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

test-cli: all
	@$(call pytest,$(BUILD)) tests/cli

test-programs: all $(UNIT_TESTS)

sanitized-programs:
	@$(MAKE) BUILD=$(SANITIZED) CFLAGS="$(SANITIZE)" test-programs

$(UNIT_TESTS): %: %.o $(filter-out %/core/cli/main.o,$(OBJECTS))
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) -lcmocka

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

files_named = $(sort $(shell find $(wildcard core formats plugins scripts tests docs) -name '$(1)'))
C_FILES := $(call files_named,*.c)
BLACK := $(PYTHON) -m black --quiet --line-length 100

.PHONY: lint format lint-all lint-c lint-layout lint-lua lint-shell lint-python

lint:
	@tests/setup.sh build lint
	@$(MAKE) --keep-going --output-sync BUILD=$(BUILD)/lint CFLAGS=-O2 WERROR=1 lint-all
	@echo "Lint is clean"

lint-all: lint-layout lint-lua lint-shell lint-python lint-c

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
	@shellcheck .ci/run $(call files_named,*.sh)

lint-python:
	@$(BLACK) --check --diff tests
	@$(PYTHON) -m flake8 tests
	@$(PYTHON) -m mypy --config-file tests/mypy.ini --no-error-summary tests

format:
	@tests/setup.sh lint
	@clang-format -i $(call files_named,*.[ch])
	@$(BLACK) tests

-include $(patsubst %.c,$(BUILD)/%.d,$(filter-out $(SOURCES),$(C_FILES)))
