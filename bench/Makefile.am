# Nothing here is built by a plain "make".
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)
# Without -fno-builtin the compiler may merge or drop the calls being measured.
AM_CFLAGS = $(WARN_CFLAGS) -fno-builtin -pthread
LDADD = libcommon.a -lm

EXTRA_LIBRARIES = libcommon.a
libcommon_a_SOURCES = common/util.c common/util.h workloads/driver.c workloads/driver.h

AM_DEFAULT_SOURCE_EXT = .c
EXTRA_PROGRAMS = \
	workloads/aligned workloads/buffers workloads/grow workloads/handoff workloads/loop \
	workloads/medium workloads/random workloads/resize workloads/scratch workloads/server \
	workloads/staging workloads/trees workloads/zeroed

CLEANFILES = $(EXTRA_PROGRAMS) $(EXTRA_LIBRARIES)

.PHONY: bench-programs
bench-programs: $(EXTRA_PROGRAMS)
