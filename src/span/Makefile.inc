sources += span/bets.c span/bets.h span/fresh.c span/fresh.h span/huge.c span/huge.h span/lists.c
sources += span/lists.h span/mappings.c span/mappings.h span/move.c span/move.h span/policy.h
sources += span/purge.c span/purge.h span/regions.h span/resident.c span/resident.h span/space.c
sources += span/space.h span/span.h span/stagger.h span/supply.c span/supply.h
sources += span/collapse.c span/collapse.h
rare_sources += span/advice.c span/advice.h span/audit.c span/audit.h
rare_sources += span/shed.c span/shed.h span/usage.c span/usage.h
