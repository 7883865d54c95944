# "make check" builds the program, and "make bench" and "make bench-programs" here measure.
check_PROGRAMS = mix
mix_CPPFLAGS = -D_GNU_SOURCE
mix_CFLAGS = $(WARN_CFLAGS) -fno-builtin

.PHONY: bench
bench: mix$(EXEEXT)
	$(top_builddir)/tools/tcalloc --memcpy ./mix$(EXEEXT)

# bench/run preloads one file for each contestant, so this has the objects of both libraries.
both.so: $(top_builddir)/src/libtcalloc.la $(top_builddir)/memcpy/libtcalloc-memcpy.la
	$(AM_V_CCLD)$(CC) $(LTO_CFLAGS) $(LDFLAGS) $(INTERPOSE_LDFLAGS) -shared -static-libgcc \
		-pthread -Wl,-z,now,-z,nodelete -o $@ \
		$$(ls $(top_builddir)/src/*/.libs/*.o | grep -v _la-) \
		$(top_builddir)/memcpy/.libs/memcpy.o $(LIBS)

.PHONY: bench-programs
bench-programs: both.so
	$(MAKE) -C .. bench-programs
	$(top_srcdir)/bench/run --build $(top_builddir) --only programs --shared-cpu --peers none \
		--subject both.so --own-memcpy tcalloc --baseline stock \
		--peer stock=$(top_builddir)/src/.libs/libtcalloc.so $(BENCH_ARGS)

CLEANFILES = both.so
