sources += arena/arena.c arena/arena.h arena/batches.c arena/batches.h arena/entries.c
sources += arena/entries.h arena/flush.c arena/pages.c arena/pages.h arena/policy.h arena/recast.c
sources += arena/recast.h arena/refill.c arena/restock.c arena/shelf.c arena/shelf.h arena/slab.c
sources += arena/slab.h arena/surplus.c arena/sweep.c
rare_sources += arena/audit.c arena/audit.h arena/pack.c arena/pack.h
