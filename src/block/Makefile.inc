sources += block/calls.c block/calls.h block/find.c block/find.h block/kinds.c block/kinds.h
sources += block/debugging.h
rare_sources += block/heaps.c block/heaps.h block/moving.c block/moving.h block/oversized.c
rare_sources += block/oversized.h block/promise.c block/promise.h block/whole.c block/whole.h
