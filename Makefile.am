AUTOMAKE_OPTIONS = -Wno-override
ACLOCAL_AMFLAGS = -I m4
SUBDIRS = src memcpy tools test bench bench/memcpy

include_HEADERS = include/tcalloc.h
dist_man_MANS = man/tcalloc.1 man/tcalloc.3 man/tcalloc_heap.3
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tcalloc.pc
EXTRA_DIST = README.md docs dev scripts .ci .clang-format .clang-tidy .flake8 .mypy.ini .shellcheckrc
EXTRA_DIST += bench/README.md bench/RESULTS.md test/README.md debian libtcalloc.spec
EXTRA_DIST += cmake/tcalloc-config.cmake.in cmake/tcalloc-config-version.cmake.in

# Written as they are installed, since "make install" may be given other directories.
cmakedir = $(libdir)/cmake/tcalloc
cmake_files = tcalloc-config.cmake tcalloc-config-version.cmake
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(cmakedir)'
	relative=$$(realpath -m --relative-to='$(DESTDIR)$(libdir)' '$(DESTDIR)$(includedir)') && \
	for file in $(cmake_files); do \
	  sed -e "s|[@]LIBDIR_TO_INCLUDEDIR@|$$relative|" -e 's| [@]LIBS@| $(LIBS)|' \
	    -e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' $(srcdir)/cmake/$$file.in \
	    >'$(DESTDIR)$(cmakedir)'/$$file && chmod 644 '$(DESTDIR)$(cmakedir)'/$$file || exit; \
	done

uninstall-local:
	for file in $(cmake_files); do rm -f '$(DESTDIR)$(cmakedir)'/$$file; done
	-rmdir '$(DESTDIR)$(cmakedir)'

# The folders in EXTRA_DIST are copied whole.
dist-hook:
	find $(distdir) \( -name '*~' -o -name __pycache__ \) -prune -exec rm -rf {} +

# distcheck makes the sources read-only, which does not stop root: also list what was written there.
distcleancheck_listfiles = { find . -type f -print; test ! -d $(srcdir)/_build || \
	find $(srcdir) -name _build -prune -o -type f -newer $(srcdir)/_build -print; }

# "make check" is the short run. This adds the slow tests; "TESTS=" first builds them all.
.PHONY: check-long
check-long:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=
	$(MAKE) $(AM_MAKEFLAGS) -C test check-long
	$(MAKE) $(AM_MAKEFLAGS) -C bench check-long

.PHONY: bench
bench: all
	$(MAKE) -C bench bench
