sources += api/aligned.c api/bounds.c api/bounds.h api/control.c api/cxx.c api/cxx.h api/debugging.c
sources += api/delete.c api/early.c api/early.h api/fork.c api/listing.c api/load.c api/load.h
sources += api/malloc.c api/mode.c api/mode.h api/names.h api/new.c api/operator.h api/sampling.c
sources += api/slow.c api/slow.h api/startup.c api/startup.h api/statistics.c api/tcalloc.c
sources += api/valgrind.c api/valgrind.h
sources += api/exports.c api/exports.h
sources += api/bypass.c
sources += api/setting.c api/setting.h
