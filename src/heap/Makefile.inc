sources += heap/alloc.c heap/block.c heap/block.h heap/exchange.c heap/exchange.h heap/fast.h heap/heap.c heap/heap.h
sources += heap/pile.c heap/pile.h heap/resize.c heap/upkeep.c heap/upkeep.h
rare_sources += heap/audit.c heap/purger.c heap/purger.h heap/side.c heap/side.h heap/stats.c
rare_sources += heap/stats.h heap/trim.c heap/trim.h
