sources += api/aligned.c api/bounds.c api/bounds.h api/control.c api/cxx.c api/cxx.h api/debugging.c
sources += api/delete.c api/early.c api/early.h api/fork.c api/listing.c api/malloc.c api/names.h
sources += api/new.c api/operator.h api/sampling.c api/slow.c api/slow.h api/startup.c api/startup.h
sources += api/statistics.c api/tcalloc.c api/valgrind.c api/valgrind.h
