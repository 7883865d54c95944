AUTOMAKE_OPTIONS = nostdinc

bin_PROGRAMS = tcalloc
tcalloc_SOURCES = common.c common.h library.c library.h main.c program.c program.h
tcalloc_SOURCES += imports.c imports.h
# For --pid and --core.
tcalloc_SOURCES += block.c commands.h confine.c core.c image.c image.h inspect.c inspect.h mailbox.c
tcalloc_SOURCES += mailbox.h names.c names.h orders.c process.c reader.c reader.h root.c statistics.c
tcalloc_SOURCES += target.c target.h types.c
tcalloc_CPPFLAGS = -DTC_BINDIR='"$(bindir)"' -DTC_LIBDIR='"$(libdir)"' \
	-iquote $(top_srcdir)/src -iquote $(top_builddir) -iquote $(top_srcdir)/include
tcalloc_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS) $(LTO_CFLAGS)
tcalloc_LDADD = ../src/libtcalloc-inner.la
tcalloc_LDFLAGS = -Wc,-static-libgcc
