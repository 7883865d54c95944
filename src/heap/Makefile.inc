sources += heap/alloc.c heap/block.c heap/block.h heap/fast.c heap/fast.h heap/heap.c heap/heap.h
sources += heap/misuse.c heap/misuse.h heap/purger.c heap/purger.h heap/resize.c heap/stats.c
sources += heap/stats.h heap/upkeep.c heap/upkeep.h
