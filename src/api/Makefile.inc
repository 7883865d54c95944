sources += api/bounds.c api/bounds.h api/census.c api/census.h api/figures.c api/figures.h
sources += api/footprint.c api/listing.c api/statistics.c
sources += api/aligned.c api/control.c api/cxx.c api/cxx.h api/delete.c api/fork.c api/malloc.c
sources += api/sampling.c
sources += api/names.h api/new.c api/operator.h api/slow.c api/slow.h api/startup.c api/startup.h
sources += api/debugging.c api/tcalloc.c
sources += api/early.c api/early.h
