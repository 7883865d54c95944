# "make check" builds the program, and "make bench" here runs it.
check_PROGRAMS = mix
mix_CPPFLAGS = -D_GNU_SOURCE
mix_CFLAGS = $(WARN_CFLAGS) -fno-builtin

.PHONY: bench
bench: mix$(EXEEXT)
	$(top_builddir)/tools/tcalloc --memcpy ./mix$(EXEEXT)
