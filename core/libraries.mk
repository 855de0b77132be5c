# The libraries that ptrace uses. An optional one defines HAVE_<NAME> when it is found, and
# `make WITHOUT="libseccomp liblzma"` leaves it out.

REQUIRED := lua5.4 libtraceevent libelf libdw libzstd libxxhash zlib
OPTIONAL := liblzma libdeflate libseccomp libtracefs ncursesw
# Optional too, but without a pkg-config file: name=header.
OPTIONAL_BY_HEADER := libdebuginfod=elfutils/debuginfod.h libiberty=libiberty/demangle.h libbpf=bpf/libbpf_version.h libpfm=perfmon/pfmlib.h libsqlite3=sqlite3.h
# Loaded when first needed, rather than linked.
LAZY := libbpf libdebuginfod libpfm libsqlite3

has_package = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo $(1))
has_header = $(shell $(CC) -E -include $(word 2,$(1)) -x c /dev/null >/dev/null 2>&1 && echo $(word 1,$(1)))

MISSING := $(strip $(foreach name,$(REQUIRED),$(if $(call has_package,$(name)),,$(name))))
PACKAGES := $(filter-out $(MISSING),$(REQUIRED)) \
	$(foreach name,$(filter-out $(WITHOUT),$(OPTIONAL)),$(call has_package,$(name)))
BY_HEADER := $(filter-out $(WITHOUT),$(foreach pair,$(OPTIONAL_BY_HEADER),$(call has_header,$(subst =, ,$(pair)))))
FEATURES := $(filter $(OPTIONAL),$(PACKAGES)) $(BY_HEADER)

LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES) 2>/dev/null)) \
	$(addprefix -DHAVE_,$(shell echo $(FEATURES) | tr a-z A-Z))
# Lua's static library runs scripts faster than the shared one; xxHash is used from its header.
LIBRARY_LIBS := $(patsubst -llua5.4,-l:liblua5.4.a,\
	$(shell $(PKG_CONFIG) --libs $(filter-out libxxhash,$(PACKAGES)) 2>/dev/null)) \
	$(patsubst lib%,-l%,$(filter-out $(LAZY),$(BY_HEADER))) -lm -ldl

check_libraries = $(if $(MISSING),echo "Missing libraries: $(MISSING). 'make setup' installs them on Debian and Ubuntu." >&2; exit 1,:)
