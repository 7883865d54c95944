sources += span/audit.c span/audit.h span/density.c span/density.h span/fresh.c span/fresh.h
sources += span/huge.c span/huge.h span/lists.c span/lists.h span/policy.h span/purge.c
sources += span/purge.h span/resident.c span/resident.h span/space.c span/space.h span/span.h
sources += span/supply.c span/supply.h
