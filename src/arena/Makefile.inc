sources += arena/arena.c arena/arena.h arena/audit.c arena/audit.h arena/batches.c arena/batches.h
sources += arena/flush.c arena/refill.c arena/restock.c arena/shelf.c arena/shelf.h arena/slab.c
sources += arena/slab.h arena/sweep.c
