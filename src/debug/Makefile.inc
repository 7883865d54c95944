sources += debug/alloc.c debug/array.c debug/array.h debug/birth.h debug/blocks.h debug/debug.c
sources += debug/debug.h debug/evidence.c debug/faults.c debug/faults.h debug/free.c
sources += debug/ledger.c debug/ledger.h debug/pattern.c debug/pattern.h debug/quarantine.c
sources += debug/quarantine.h debug/queue.h debug/report.c debug/report.h debug/self.c
sources += debug/self.h debug/stacks.c debug/stacks.h debug/symbols.c debug/symbols.h
sources += debug/unwind.c debug/unwind.h debug/walk.c debug/walk.h debug/zones.h
