sources += trace/array.c trace/array.h trace/bigstack.c trace/bigstack.h trace/lasting.c
sources += trace/lasting.h trace/libgcc.c trace/report.c trace/report.h trace/self.c trace/self.h
sources += trace/stacks.c trace/stacks.h trace/symbols.c trace/symbols.h trace/unwind.c
sources += trace/unwind.h trace/walk.c trace/walk.h
