# Targets that install and package ptrace. The top Makefile includes this file.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/ptrace
PKGCONFIGDIR ?= $(DATADIR)/pkgconfig
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions

MANUAL := README.md CHANGELOG.md $(sort $(shell find docs -type f))

# Calls $(1) with the sources, their folder once installed, and a mode if not the usual one.
define each_installed
@$(call $(1),$(BUILD)/ptrace,$(BINDIR),755)
@$(call $(1),$(wildcard core/include/ptrace/*.h),$(INCLUDEDIR)/ptrace)
@$(call $(1),core/install/ptrace.pc,$(PKGCONFIGDIR))
@$(call $(1),$(BUILD)/ptrace.1,$(MANDIR)/man1)
@$(call $(1),core/install/bash/ptrace,$(BASHDIR))
@$(call $(1),core/install/zsh/_ptrace,$(ZSHDIR))
@$(call $(1),core/lua/ptrace.d.lua,$(DATADIR)/ptrace)
@$(foreach file,$(MANUAL),$(call $(1),$(file),$(DOCDIR)/$(filter-out ./,$(dir $(file)))) &&) :
endef

put_files = install -D -m $(or $(3),644) -t "$(DESTDIR)$(2)" $(1)
remove_files = rm -f $(foreach file,$(notdir $(1)),"$(DESTDIR)$(2)/$(file)")

define install_all
$(call each_installed,put_files)
@sed -i 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@DATADIR@|$(DATADIR)|; s|@VERSION@|$(VERSION)|' \
	"$(DESTDIR)$(PKGCONFIGDIR)/ptrace.pc"
endef

.PHONY: install uninstall dist deb

install: $(BUILD)/ptrace $(BUILD)/ptrace.1
	$(install_all)
	@echo "Installed $(DESTDIR)$(BINDIR)/ptrace"

# Of the folders it removes only ptrace's own, and those only if they are empty.
uninstall:
	$(call each_installed,remove_files)
	@for folder in "$(DESTDIR)$(INCLUDEDIR)/ptrace" "$(DESTDIR)$(DATADIR)/ptrace" "$(DESTDIR)$(DOCDIR)"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

# In a cross build, EMULATOR="qemu-aarch64 -L SYSROOT" lets the binary describe its commands.
$(BUILD)/ptrace.1: $(BUILD)/ptrace $(wildcard core/install/man/*) FORCE
	@$(call update,core/install/man/page.sh $(VERSION) $(EMULATOR) $(BUILD)/ptrace)

dist:
	@mkdir -p $(BUILD)
	@git ls-files --error-unmatch Makefile >/dev/null 2>&1 || \
		{ echo "make dist packs the last commit, and this is no git checkout" >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out" >&2
	@git archive --prefix=ptrace-$(VERSION)/ -o $(BUILD)/ptrace-$(VERSION).tar.gz HEAD
	@echo "Wrote $(BUILD)/ptrace-$(VERSION).tar.gz"

deb: override DESTDIR = $(BUILD)/deb/debian/ptrace
deb: override PREFIX = /usr
deb: override ZSHDIR = $(DATADIR)/zsh/vendor-completions
deb: $(BUILD)/ptrace $(BUILD)/ptrace.1
	@rm -rf $(BUILD)/deb
	$(install_all)
	@CC="$(CC)" core/install/deb.sh $(BUILD)/deb $(VERSION) $(filter $(LAZY),$(FEATURES))
