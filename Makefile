# `make` builds build/ptrace and installs nothing. core/install/targets.mk has install, dist and deb,
# and tests/targets.mk has demo, test, lint and bench.

VERSION := 0.1.0
BUILD ?= build
# Link-time optimisation inlines the API into bundled plugins. Vector copies of small structs stall
# on the narrower stores that have just filled them.
CFLAGS ?= -O2 -g -flto=auto -fno-tree-slp-vectorize
PKG_CONFIG ?= pkg-config
MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include core/libraries.mk

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wcast-qual \
	-Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
COMPILE = -std=gnu11 -D_GNU_SOURCE -pthread -fvisibility=hidden $(WARNINGS) $(if $(WERROR),-Werror) \
	-DPTRACE_VERSION='"$(VERSION)"' $(LIBRARY_CFLAGS) $(CPPFLAGS)

SOURCES := $(sort $(wildcard core/*/*.c core/*/*/*.c formats/*/*.c plugins/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/bundled.o
PLUGINS := $(shell grep -l '^PT_PLUGIN' /dev/null $(filter core/% formats/% plugins/%,$(SOURCES)))
EMBEDDED := $(sort $(wildcard scripts/*.lua core/lua/*.lua formats/*/page/*))

# Plugins and the Lua binding see the public headers only.
plugin_symbol = bundled_$(subst -,_,$(subst /,_,$(basename $(1))))
flags_for = -Icore/include $(if $(filter plugins/% core/lua/%,$(1)),,-iquote core -iquote formats) \
	$(if $(filter $(PLUGINS),$(1)),-DPT_BUNDLED=$(call plugin_symbol,$(1)))

.PHONY: all clean FORCE
all: $(BUILD)/ptrace

# -rdynamic lets a plugin call the functions marked PT_API; all others are hidden.
$(BUILD)/ptrace: $(OBJECTS)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -rdynamic -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@echo "  CC    $<"
	@mkdir -p $(@D)
	@$(CC) $(COMPILE) $(CFLAGS) $(call flags_for,$<) -MMD -MP -c -o $@ $<

# LTO cannot see the symbols that its assembly defines, and may part them from their users.
$(BUILD)/bundled.o: $(BUILD)/bundled.c $(EMBEDDED) $(BUILD)/flags
	@$(CC) $(COMPILE) $(CFLAGS) $(call flags_for,$<) -fno-lto -c -o $@ $<

# Rewrites a file only if its content changes, so that what depends on it is rebuilt only then.
update = mkdir -p $(@D); $(1) > $@.new; if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/bundled.c: FORCE
	@$(call update,core/cli/bundle.sh $(foreach file,$(PLUGINS),$(call plugin_symbol,$(file))) -- $(EMBEDDED))

$(BUILD)/flags: FORCE
	@$(check_libraries)
	@$(call update,echo $(CC) $(COMPILE) $(CFLAGS) $(LDFLAGS))

clean:
	rm -rf $(BUILD)

include core/install/targets.mk
-include tests/targets.mk
-include $(OBJECTS:.o=.d)
