sources += span/audit.c span/audit.h span/density.c span/density.h span/fresh.c span/fresh.h
sources += span/huge.c span/huge.h span/lists.c span/lists.h span/policy.h span/purge.c span/purge.h
sources += span/resident.c span/resident.h span/shed.c span/shed.h span/space.c span/space.h
sources += span/span.h span/supply.c span/supply.h
