sources += heap/alloc.c heap/block.c heap/block.h heap/fast.c heap/fast.h heap/heap.c heap/heap.h
sources += heap/pile.c heap/pile.h heap/resize.c heap/side.c heap/side.h heap/upkeep.c heap/upkeep.h
rare_sources += heap/audit.c heap/purger.c heap/purger.h heap/stats.c heap/stats.h heap/trim.c
rare_sources += heap/trim.h
