sources += arena/arena.c arena/arena.h arena/depot.c arena/depot.h arena/entries.c
sources += arena/entries.h arena/flush.c arena/idle.c arena/idle.h arena/pages.c arena/pages.h
sources += arena/policy.h arena/recast.c arena/recast.h arena/refill.c arena/restock.c arena/shelf.c
sources += arena/shelf.h arena/slab.c arena/slab.h arena/surplus.c
rare_sources += arena/audit.c arena/audit.h arena/pack.c arena/pack.h
