bin_PROGRAMS = tcalloc
tcalloc_SOURCES = common.c common.h library.c library.h main.c program.c program.h
tcalloc_SOURCES += imports.c imports.h
tcalloc_CPPFLAGS = -DTC_BINDIR='"$(bindir)"' -DTC_LIBDIR='"$(libdir)"'
tcalloc_CFLAGS = -std=gnu11 $(WARN_CFLAGS) $(LTO_CFLAGS)
