TESTS += unit/layers

check_PROGRAMS += unit/layers
unit_layers_SOURCES = \
	unit/arena.c unit/audit.c unit/base.c unit/cache.c unit/lock.c unit/meta.c unit/policy.c \
	unit/span.c unit/suite.c unit/suite.h unit/text.c
unit_layers_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
unit_layers_LDADD = -lcriterion $(WHITE_BOX_LDADD)
