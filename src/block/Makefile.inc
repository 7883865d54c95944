sources += block/calls.c block/calls.h block/find.c block/find.h block/kinds.c block/kinds.h
sources += block/whole.c block/whole.h
