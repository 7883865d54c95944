# Each folder has a Makefile.inc that adds to the lists below. There are three kinds of test:
#   NAME.bats   Bats: whole processes, most of them scenarios of the folder's helper program
#   NAME.abi    Criterion, run on the shipped and the checked library, with one arena and all
#   NAME        Criterion, run once, as it was linked
# Helper programs are not linked with libtcalloc, so one binary runs on any build and on glibc.

TESTS = harness/served.bats
# The slow files, which "make check-long" adds. It sets LONG too, for what harness/bats leaves out.
LONG_TESTS =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_DIST = .clang-tidy kernel/.clang-tidy unit/.clang-tidy packages.txt packages-long.txt \
	harness/bats harness/common.bash harness/criterion harness/served.bats harness/unfortified.h

# The tests worth repeating on a build with other configure options, compiler or flags.
VARIANT_TESTS =
# The programs that those tests run. None may need the prefixed library.
VARIANT_HELPERS = \
	abi/functions.abi abi/operators.abi abi/helper abi/replaced debug/errors debug/helper \
	debug/patterns fastpath/trace statistics/helper misuse/helper model/handoff model/phases \
	model/random options/helper plugins/host recast/helper memcpy/helper
# The tests worth repeating on a later glibc, through scripts/on-glibc.
GLIBC_TESTS =

# As in src/Makefile.am. If it is empty, the tests use the shipped library in its place.
CHECKED_LIBRARY = libtcalloc-checked.la

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(srcdir) \
	-include $(srcdir)/harness/unfortified.h
# Without -fno-builtin the compiler removes the very calls under test. -fPIC keeps the weak
# references to libtcalloc's own functions open until run time.
COMMON_FLAGS = $(WARN_CFLAGS) -fno-builtin -fPIC -pthread
AM_CFLAGS = -std=gnu11 $(COMMON_FLAGS)
AM_CXXFLAGS = -std=gnu++17 -fsized-deallocation $(COMMON_FLAGS)
LDADD = support/libsupport.la
# Libtool builds a shared object only if it is told of a place to install it.
PLUGIN_FLAGS = -module -avoid-version -shared -rpath /nowhere

TEST_EXTENSIONS = .bats .abi
TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(TAP_DRIVER)
LOG_COMPILER = $(srcdir)/harness/criterion
ABI_LOG_DRIVER = $(TAP_DRIVER)
ABI_LOG_COMPILER = $(srcdir)/harness/criterion --preload
BATS_LOG_DRIVER = $(TAP_DRIVER)
# The report names each failure, and its plan shows a run that was cut short.
AM_BATS_LOG_DRIVER_FLAGS = --ignore-exit
BATS_LOG_COMPILER = $(srcdir)/harness/bats

AM_TESTS_ENVIRONMENT = export \
	TOP_SRCDIR='$(abs_top_srcdir)' TOP_BUILDDIR='$(abs_top_builddir)' \
	MAX_ARENAS='$(MAX_ARENAS)' DEBUG_DEFAULT='$(DEBUG_DEFAULT)' \
	TEST_CC='$(CC)' TEST_CXX='$(CXX)' CHECKED_LIBRARY='$(CHECKED_LIBRARY)' \
	LIBRARY_CFLAGS='$(CPPFLAGS) $(CFLAGS) $(LTO_CFLAGS)' LIBRARY_LDFLAGS='$(LDFLAGS)' \
	BINDIR='$(bindir)' LIBDIR='$(libdir)' INCLUDEDIR='$(includedir)' MANDIR='$(mandir)' \
	PACKAGE_VERSION='$(PACKAGE_VERSION)' LONG='$(LONG)' PYTHONDONTWRITEBYTECODE=1;

.PHONY: check-long criterion-is-missing
check-long:
	$(MAKE) $(AM_MAKEFLAGS) check LONG=yes TESTS='$(LONG_TESTS) $(TESTS)'

if !HAVE_CRITERION
# BUILT_SOURCES come before anything else in "make check", but in "make all" too.
BUILT_SOURCES = criterion-is-missing
criterion-is-missing:
	@case " $(MAKECMDGOALS) " in *" check "*) \
	  echo 'make check needs Criterion (Debian: libcriterion-dev).' \
	       'Install it and run configure again, or use ./dev test.' >&2; exit 1;; esac
endif

include support/Makefile.inc
include abi/Makefile.inc
include misuse/Makefile.inc
include options/Makefile.inc
include model/Makefile.inc
include recast/Makefile.inc
include process/Makefile.inc
include plugins/Makefile.inc
include limits/Makefile.inc
include spans/Makefile.inc
include programs/Makefile.inc
include compat/Makefile.inc
include packaging/Makefile.inc
include release/Makefile.inc
include fastpath/Makefile.inc
include kernel/Makefile.inc
include gate/Makefile.inc
include sanitizers/Makefile.inc
include unit/Makefile.inc
include debug/Makefile.inc
include statistics/Makefile.inc
include memcpy/Makefile.inc
include command/Makefile.inc
include inspect/Makefile.inc
include heaps/Makefile.inc
include profile/Makefile.inc
include guards/Makefile.inc
include later_glibc/Makefile.inc
include ports/Makefile.inc
include soak/Makefile.inc
include scripts/Makefile.inc
