sources += debug/alloc.c debug/birth.h debug/blocks.h debug/debug.c debug/debug.h debug/evidence.c
sources += debug/faults.c debug/faults.h debug/free.c debug/ledger.c debug/ledger.h debug/pattern.c
sources += debug/pattern.h debug/quarantine.c debug/quarantine.h debug/queue.h debug/zones.h
