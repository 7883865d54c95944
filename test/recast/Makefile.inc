recast_tests = recast/busy.bats recast/recast.bats recast/takeback.bats
TESTS += $(recast_tests)
VARIANT_TESTS += recast/takeback.bats
EXTRA_DIST += $(recast_tests)

check_PROGRAMS += recast/busy recast/helper recast/inside
recast_busy_SOURCES = recast/busy.c support/stall.c
recast_busy_LDADD = $(LDADD) -lrt
recast_helper_SOURCES = recast/misuse.c recast/scene.c recast/scene.h recast/sleepers.c \
	recast/stepped.c recast/twice.c recast/views.c recast/weak.h
recast_inside_SOURCES = recast/inside.c recast/overtaken.c
recast_inside_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
recast_inside_LDADD = $(WHITE_BOX_LDADD)
