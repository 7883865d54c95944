sources += compat/allocx.c compat/arenas.c compat/arenas.h compat/controls.c compat/controls.h
sources += compat/export.h compat/figures.c compat/figures.h compat/flags.h compat/gperftools.c
sources += compat/gperftools_new.c compat/mallctl.c compat/print.c
sources += compat/arena_controls.c
