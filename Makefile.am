AUTOMAKE_OPTIONS = -Wno-override
ACLOCAL_AMFLAGS = -I m4
SUBDIRS = src memcpy tools test bench bench/memcpy

include_HEADERS = include/tcalloc.h
dist_man_MANS = man/tcalloc.1 man/tcalloc.3
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tcalloc.pc
EXTRA_DIST = README.md docs dev scripts .ci .clang-format .clang-tidy .flake8 .mypy.ini .shellcheckrc

# The folders in EXTRA_DIST are copied whole.
dist-hook:
	find $(distdir) \( -name '*~' -o -name __pycache__ \) -prune -exec rm -rf {} +

# distcheck makes the sources read-only, which does not stop root: also list what was written there.
distcleancheck_listfiles = { find . -type f -print; test ! -d $(srcdir)/_build || \
	find $(srcdir) -name _build -prune -o -type f -newer $(srcdir)/_build -print; }

.PHONY: bench
bench: all
	$(MAKE) -C bench bench
