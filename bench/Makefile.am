# Nothing here is built by a plain "make".
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(top_srcdir)/include
# Without -fno-builtin the compiler may merge or drop the calls being measured.
AM_CFLAGS = $(WARN_CFLAGS) -fno-builtin -pthread
AM_CXXFLAGS = $(WARN_CFLAGS)
ARFLAGS = cr
LDADD = libcommon.a -lm

EXTRA_LIBRARIES = libcommon.a
libcommon_a_SOURCES = \
	common/mappings.c common/mappings.h common/temporaries.h cliffs/bystanders.h cliffs/cliff.h \
	common/memory.c common/memory.h common/status.h common/util.c common/util.h loads/gauge.c \
	loads/gauge.h workloads/driver.c workloads/driver.h workloads/handoff.h workloads/replace.h
# Not in the archive, which has the workloads' main().
cases_sources = common/cases.c common/cases.h

AM_DEFAULT_SOURCE_EXT = .c
EXTRA_PROGRAMS = \
	workloads/aligned workloads/buffers workloads/grow workloads/handoff workloads/loop \
	workloads/medium workloads/random workloads/resize workloads/scratch workloads/server \
	workloads/staging workloads/trees workloads/zeroed footprint/footprint programs/containers \
	debug/patterns loads/changing loads/generated stalls/stalls tests/partial_pages \
	workloads/cold workloads/mixed cliffs/aligned cliffs/arrays cliffs/buffer cliffs/realloc \
	cliffs/calloc cliffs/pairs cliffs/reuse_buffers cliffs/reuse_structure cliffs/temporaries \
	cliffs/arena cliffs/fork cliffs/sleepers cliffs/usable cliffs/trim \
	cliffs/neighbours cliffs/leftovers tests/known_holds heaps/requests

footprint_footprint_SOURCES = $(cases_sources) \
	footprint/capped.c footprint/footprint.h footprint/handoff.c footprint/limits.c footprint/reuse.c \
	footprint/large.c footprint/purge_thread.c footprint/scattered.c \
	footprint/shifting.c footprint/single.c footprint/steps.c footprint/threaded.c footprint/unused.c

loads_generated_SOURCES = \
	loads/crew.c loads/crew.h loads/generated.c loads/population.c loads/population.h \
	loads/recipe.c loads/recipe.h

cliffs_arena_LDADD = $(LDADD) -ldl

heaps_requests_SOURCES = heaps/interface.c heaps/interface.h heaps/requests.c
heaps_requests_LDADD = $(LDADD) -ldl

stalls_stalls_SOURCES = $(cases_sources) \
	stalls/limits.c stalls/stalls.h stalls/statistics.c stalls/upkeep.c

debug_patterns_SOURCES = debug/patterns.c debug/versions.c
debug_patterns_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(top_srcdir)/src -iquote $(top_builddir)
debug_patterns_CFLAGS = $(AM_CFLAGS) $(TUNE_CFLAGS)

tests_known_holds_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(top_srcdir)/src
# Only so are its weak references left for a preloaded library to meet.
tests_known_holds_CFLAGS = $(AM_CFLAGS) -fPIC

programs_containers_SOURCES = programs/containers.cc
programs_containers_LDADD =

# Libtool makes a shared object only of a library that it could install, hence -rpath.
EXTRA_LTLIBRARIES = preload/holds.la preload/meter.la preload/sampler.la preload/witness.la
PRELOAD_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
preload_holds_la_SOURCES = preload/holds.c preload/note.h preload/tally.h
preload_holds_la_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(top_srcdir)/src
preload_holds_la_LDFLAGS = $(PRELOAD_LDFLAGS)
preload_holds_la_LIBADD = -ldl
preload_meter_la_SOURCES = preload/meter.c preload/note.h
preload_meter_la_LDFLAGS = $(PRELOAD_LDFLAGS)
preload_meter_la_LIBADD = -ldl
preload_sampler_la_SOURCES = preload/sampler.c preload/note.h
preload_sampler_la_LDFLAGS = $(PRELOAD_LDFLAGS)
preload_sampler_la_LIBADD = -ldl
preload_witness_la_SOURCES = preload/witness.c preload/note.h
preload_witness_la_LDFLAGS = $(PRELOAD_LDFLAGS)
preload_witness_la_LIBADD = -ldl

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3 -B
# Held memory comes from /proc/kpageflags, which only "make check-held" lets the programs read.
AM_TESTS_ENVIRONMENT = \
	export PYTHONPATH='$(abs_srcdir):$(abs_srcdir)/tests' BENCH_BUILD='$(abs_top_builddir)' \
	DEBUG_DEFAULT='$(DEBUG_DEFAULT)' HELD='$(HELD)'; \
	if test -z '$(HELD)'; then export BENCH_RSS_ONLY=1; else unset BENCH_RSS_ONLY; fi;
HELD =
# Not TESTS itself in EXTRA_DIST, since "make distcheck TESTS=..." overrides that.
TESTS = $(harness_tests)
harness_tests = tests/test_footprint.py tests/test_commands.py tests/test_guarding.py \
	tests/test_memory.py tests/test_report.py tests/test_saturation.py tests/test_stats.py \
	tests/test_store.py tests/test_cliffs.py tests/test_pages.py
# "make check-long" adds these.
LONG_TESTS = tests/test_programs.py tests/test_loads.py
# The meter's own test, and the others whose programs weigh themselves.
held_tests = tests/test_held.py tests/test_footprint.py tests/test_commands.py tests/test_loads.py
check_DATA = $(EXTRA_PROGRAMS) $(EXTRA_LTLIBRARIES)

.PHONY: check-long check-held
check-long:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(LONG_TESTS) $(TESTS)'

check-held:
	$(MAKE) $(AM_MAKEFLAGS) check HELD=yes TESTS='$(held_tests)' TEST_SUITE_LOG=test-suite-held.log

EXTRA_DIST = $(harness_tests) $(LONG_TESTS) tests/test_held.py tests/support.py run \
	packages.txt packages-large.txt \
	programs/entities.lua programs/logs.pl programs/orders.sql programs/records.py \
	programs/catalogue.xsl programs/events.jq programs/arrays.py programs/documents.pl

dist-hook:
	$(MKDIR_P) $(distdir)/harness
	cp $(srcdir)/harness/*.py $(distdir)/harness

CLEANFILES = $(EXTRA_PROGRAMS) $(EXTRA_LIBRARIES) $(EXTRA_LTLIBRARIES)

.PHONY: bench bench-programs overview-programs
bench-programs: $(EXTRA_PROGRAMS) $(EXTRA_LTLIBRARIES)
overview-programs: preload/witness.la footprint/footprint$(EXEEXT) workloads/handoff$(EXEEXT) \
	loads/changing$(EXEEXT) workloads/random$(EXEEXT) workloads/trees$(EXEEXT)

# For example: make bench BENCH_ARGS=--quick
bench: bench-programs
	$(srcdir)/run --build $(top_builddir) $(BENCH_ARGS)

# The samples in results/ are kept: they cannot be built again.
clean-local:
	rm -rf libraries ../src-*
