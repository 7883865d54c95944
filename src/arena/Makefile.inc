sources += arena/arena.c arena/arena.h arena/audit.c arena/audit.h arena/batches.c arena/batches.h
sources += arena/entries.c arena/entries.h arena/flush.c arena/pages.c arena/pages.h arena/policy.h
sources += arena/recast.c arena/recast.h arena/refill.c arena/restock.c arena/shelf.c arena/shelf.h
sources += arena/slab.c arena/slab.h arena/surplus.c arena/sweep.c
sources += arena/pack.c arena/pack.h
