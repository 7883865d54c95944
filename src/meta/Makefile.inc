sources += meta/classes.c meta/classes.h meta/pagemap.c meta/pagemap.h meta/records.c
sources += meta/records.h meta/slabmap.h meta/tables.c meta/tables.h
