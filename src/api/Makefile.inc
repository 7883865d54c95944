sources += api/aligned.c api/bounds.c api/bounds.h api/census.c api/census.h api/control.c api/cxx.c
sources += api/cxx.h api/debugging.c api/delete.c api/early.c api/early.h api/figures.c
sources += api/figures.h api/footprint.c api/fork.c api/listing.c api/malloc.c api/names.h api/new.c
sources += api/operator.h api/sampling.c api/slow.c api/slow.h api/startup.c api/startup.h
sources += api/statistics.c api/tcalloc.c api/valgrind.c api/valgrind.h
