TESTS += spans/spans.bats
EXTRA_DIST += spans/spans.bats

check_PROGRAMS += spans/helper
spans_helper_SOURCES = spans/advice.c spans/cap.c spans/crowd.c spans/mappings.c spans/room.c
spans_helper_SOURCES += support/stall.c support/stall.h
spans_helper_LDADD = $(LDADD) -lrt
