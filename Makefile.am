ACLOCAL_AMFLAGS = -I m4
SUBDIRS = src memcpy tools test bench bench/memcpy

include_HEADERS = include/tcalloc.h
dist_man_MANS = man/tcalloc.1
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tcalloc.pc
EXTRA_DIST = README.md docs dev scripts .ci .clang-format .clang-tidy .flake8 .mypy.ini .shellcheckrc

.PHONY: bench
bench: all
	$(MAKE) -C bench bench
