AUTOMAKE_OPTIONS = nostdinc

if BUILD_COMMAND
bin_PROGRAMS = tcalloc
endif
# For running a program.
tcalloc_SOURCES = common.c common.h imports.c imports.h library.c library.h main.c program.c program.h
# For --pid and --core.
tcalloc_SOURCES += block.c census.c census.h commands.h confine.c core.c image.c image.h inspect.c
tcalloc_SOURCES += inspect.h mailbox.c mailbox.h modules.c modules.h names.c names.h orders.c process.c
tcalloc_SOURCES += reader.c reader.h registers.c root.c stacks.c stacks.h statistics.c target.c target.h
tcalloc_SOURCES += builds.c builds.h threads.c threads.h types.c view.c view.h
# The graph of pointers.
tcalloc_SOURCES += graph/dominators.c graph/dominators.h graph/graph.c graph/graph.h graph/holders.c
tcalloc_SOURCES += graph/holders.h graph/index.c graph/index.h graph/lost.c graph/lost.h graph/outside.c
tcalloc_SOURCES += graph/outside.h graph/roots.c graph/roots.h graph/scan.c graph/scan.h graph/scanner.c
tcalloc_SOURCES += graph/scanner.h graph/table.c graph/why.c
# Heap profiles.
tcalloc_SOURCES += profile/dump.c profile/formats.h profile/parse.c profile/pprof.c profile/profile.c
tcalloc_SOURCES += profile/profile.h profile/show.c profile/take.c profile/take.h
# Pages for a browser.
tcalloc_SOURCES += page/flame.c page/html.c page/html.h page/map.c page/report.c
nodist_tcalloc_SOURCES = style.c
tcalloc_CPPFLAGS = -DTC_BINDIR='"$(bindir)"' -DTC_LIBDIR='"$(libdir)"' -iquote $(srcdir) \
	-iquote $(top_srcdir)/src -iquote $(top_builddir) -iquote $(top_srcdir)/include
tcalloc_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS) $(LTO_CFLAGS)
tcalloc_LDADD = ../src/libtcalloc-inner.la $(COMMAND_LIBS)
tcalloc_LDFLAGS = -Wc,-static-libgcc

EXTRA_DIST = page/style.css
CLEANFILES = style.c
style.c: page/style.css
	$(AM_V_GEN){ echo 'const char PAGE_STYLE[] ='; \
	  sed '1d; s/[\\"]/\\&/g; s/.*/"&\\n"/' $(srcdir)/page/style.css; echo ';'; } >$@
