sources += arena/arena.c arena/arena.h arena/audit.c arena/audit.h arena/flush.c arena/refill.c
sources += arena/shelf.c arena/shelf.h arena/slab.c arena/slab.h arena/sweep.c
