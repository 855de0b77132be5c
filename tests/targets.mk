# Targets that test, lint and measure ptrace. The top Makefile includes this file.

# The distribution's Python, which sees the packages that `make setup` installs.
PYTHON ?= /usr/bin/python3
PYTEST = PYTHONDONTWRITEBYTECODE=1 PTRACE=$(BUILD)/ptrace $(PYTHON) -m pytest -q

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))

.PHONY: test-unit test-cli

$(UNIT_TESTS): %: %.o $(filter-out %/core/cli/main.o,$(OBJECTS))
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) -lcmocka

test-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

test-cli: all
	@$(PYTEST) -n auto tests/cli

-include $(UNIT_TESTS:=.d)
