sources += cache/bins.c cache/budget.c cache/budget.h cache/cache.h cache/gate.c cache/gate.h
sources += cache/medium.c cache/medium.h cache/policy.h cache/registry.c cache/registry.h
sources += cache/threads.c cache/threads.h
rare_sources += cache/takeback.c cache/takeback.h
