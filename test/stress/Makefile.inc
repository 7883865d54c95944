TESTS += stress/stress.bats
EXTRA_DIST += stress/stress.bats

check_PROGRAMS += stress/helper
stress_helper_SOURCES = stress/cap.c stress/crowd.c stress/room.c stress/scraps.c
stress_helper_SOURCES += stress/stall.c stress/stall.h
stress_helper_LDADD = $(LDADD) -lrt
