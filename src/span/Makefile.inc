sources += span/bets.c span/bets.h span/fresh.c span/fresh.h span/huge.c span/huge.h span/lists.c
sources += span/lists.h span/policy.h span/purge.c span/purge.h span/resident.c span/resident.h
sources += span/space.c span/space.h span/span.h span/stagger.h span/supply.c span/supply.h
rare_sources += span/audit.c span/audit.h span/shed.c span/shed.h span/usage.c span/usage.h
