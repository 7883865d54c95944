sources += debug/alloc.c debug/array.c debug/array.h debug/birth.h debug/blocks.h debug/debug.c
sources += debug/debug.h debug/evidence.c debug/faults.c debug/faults.h debug/free.c debug/leaks.c
sources += debug/leaks.h debug/ledger.c debug/ledger.h debug/maps.c debug/maps.h debug/pattern.c
sources += debug/pattern.h debug/quarantine.c debug/quarantine.h debug/queue.h debug/reach.c
sources += debug/reach.h debug/report.c debug/report.h debug/roots.c debug/roots.h debug/self.c
sources += debug/self.h debug/stacks.c debug/stacks.h debug/suppress.c debug/suppress.h
sources += debug/symbols.c debug/symbols.h debug/unwind.c debug/unwind.h debug/walk.c debug/walk.h
sources += debug/world.c debug/world.h debug/zones.h
