sources += sample/dump.c sample/dump.h sample/guard.c sample/guard.h sample/pool.c sample/pool.h
sources += sample/profile.c sample/profile.h sample/sampler.c sample/sampler.h sample/trap.c
sources += sample/trap.h
sources += sample/sites.c sample/sites.h
sources += sample/coverage.c sample/coverage.h sample/layout.c sample/layout.h
sources += sample/chain.c sample/chain.h sample/pages.c sample/pages.h
sources += sample/lines.c sample/lines.h
