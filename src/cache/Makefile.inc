sources += cache/bins.c cache/budget.c cache/budget.h cache/cache.h cache/gate.c cache/gate.h
sources += cache/policy.h cache/spans.h cache/takeback.c cache/takeback.h
sources += cache/registry.c cache/registry.h cache/threads.c cache/threads.h
