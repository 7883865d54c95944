sources += user/audit.c user/heaps.c user/heaps.h user/lanes.c user/lanes.h user/members.c
sources += user/bias.c user/bias.h user/parked.h
sources += user/members.h user/slab.c user/slab.h user/whole.c user/whole.h
