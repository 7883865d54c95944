sources += cache/bins.c cache/budget.c cache/budget.h cache/cache.h cache/medium.c cache/medium.h
sources += cache/policy.h cache/threads.c cache/threads.h
