sources += block/calls.c block/calls.h block/find.c block/find.h block/kinds.c block/kinds.h
sources += block/whole.c block/whole.h
sources += block/heaps.c block/heaps.h block/moving.c block/moving.h
sources += block/oversized.c block/oversized.h
sources += block/promise.c block/promise.h
