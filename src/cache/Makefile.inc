sources += cache/bins.c cache/budget.c cache/budget.h cache/cache.h cache/gate.c cache/gate.h
sources += cache/medium.c cache/medium.h cache/policy.h cache/takeback.c cache/takeback.h
sources += cache/registry.c cache/registry.h cache/threads.c cache/threads.h
