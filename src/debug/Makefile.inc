sources += debug/alloc.c debug/blocks.h debug/debug.h debug/evidence.c debug/evidence.h debug/free.c
sources += debug/ledger.c debug/ledger.h debug/pattern.c debug/pattern.h debug/quarantine.c
sources += debug/quarantine.h debug/queue.h debug/serial.c debug/serial.h debug/zones.h
