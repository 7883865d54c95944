sources += block/find.c block/find.h block/kinds.c block/kinds.h block/whole.c block/whole.h
