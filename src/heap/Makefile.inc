sources += heap/alloc.c heap/audit.c heap/block.c heap/block.h heap/fast.c heap/fast.h heap/heap.c
sources += heap/heap.h heap/pile.c heap/pile.h heap/purger.c heap/purger.h heap/resize.c heap/side.c
sources += heap/side.h heap/stats.c heap/stats.h heap/trim.c heap/trim.h heap/upkeep.c heap/upkeep.h
