sources += meta/classes.c meta/classes.h meta/pagemap.c meta/pagemap.h meta/records.c meta/records.h
sources += meta/slabmap.h meta/tables.c meta/tables.h
