sources += span/audit.c span/audit.h span/bets.c span/bets.h span/fresh.c span/fresh.h span/huge.c
sources += span/huge.h span/lists.c span/lists.h span/policy.h span/purge.c span/purge.h
sources += span/resident.c span/resident.h span/shed.c span/shed.h span/space.c span/space.h
sources += span/span.h span/stagger.h span/supply.c span/supply.h span/usage.c span/usage.h
