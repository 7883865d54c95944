sources += trace/array.c trace/array.h trace/bigstack.c trace/bigstack.h trace/event.c trace/event.h
sources += trace/permanent.c trace/permanent.h trace/libgcc.c trace/report.c trace/report.h
sources += trace/stacks.c trace/stacks.h trace/symbols.c trace/symbols.h trace/unwind.c
sources += trace/unwind.h trace/walk.c trace/walk.h
sources += trace/debugfile.c trace/debugfile.h trace/libdw.c trace/libdw.h
sources += trace/buildid.c trace/buildid.h trace/plugins.c trace/plugins.h
