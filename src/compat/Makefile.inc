sources += compat/allocx.c compat/arenas.c compat/arenas.h compat/controls.c compat/controls.h
sources += compat/export.h compat/figures.c compat/figures.h compat/flags.h compat/gperftools.c
sources += compat/gperftools_new.c compat/mallctl.c compat/print.c
sources += compat/arena_controls.c
sources += compat/containers.c compat/containers.h compat/extension.c compat/extension.h
sources += compat/extension_heap.c compat/extension_profile.c compat/extension_properties.c
sources += compat/extension_reports.c compat/linked_tcmalloc.c compat/startup.c
