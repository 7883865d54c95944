sources += api/aligned.c api/bypass.c api/cxx_runtime.h api/delete.c api/dlopen.c api/early.c
sources += api/early.h api/exports.c api/exports.h api/fork.c api/load.c api/load.h api/malloc.c
sources += api/mode.c api/mode.h api/names.h api/new.c api/operator.h api/orders.c api/orders.h
sources += api/slow.c api/slow.h api/startup.c api/startup.h
rare_sources += api/bounds.c api/bounds.h api/control.c api/cxx.c api/cxx.h api/debugging.c
rare_sources += api/deepbind.c api/deepbind.h api/heaps.c api/listing.c api/moving.c api/sampling.c
rare_sources += api/setting.c api/setting.h api/statistics.c api/tcalloc.c api/valgrind.c
rare_sources += api/valgrind.h
