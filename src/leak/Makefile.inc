sources += leak/leaks.c leak/leaks.h leak/reach.c leak/reach.h leak/roots.c
sources += leak/roots.h leak/suppress.c leak/suppress.h leak/world.c leak/world.h
sources += leak/tasks.c leak/tasks.h leak/unused.c leak/unused.h
