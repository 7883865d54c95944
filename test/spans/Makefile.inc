TESTS += spans/spans.bats
EXTRA_DIST += spans/spans.bats

check_PROGRAMS += spans/helper
spans_helper_SOURCES = spans/cap.c spans/crowd.c spans/room.c spans/scraps.c
spans_helper_SOURCES += support/stall.c support/stall.h
spans_helper_LDADD = $(LDADD) -lrt
