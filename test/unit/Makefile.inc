TESTS += unit/layers

check_PROGRAMS += unit/layers
unit_layers_SOURCES = \
	unit/arenas.c unit/audit.c unit/bitmap.c unit/bits.c unit/cache.c unit/classes.c \
	unit/clock.c unit/entries.c unit/lists.c unit/lock.c unit/pagemap.c unit/policy.c \
	unit/pool.c unit/purge.c unit/quarantine.c unit/recast.c unit/records.c unit/slabs.c \
	unit/shares.c unit/spans.c \
	unit/suite.c unit/suite.h unit/text.c unit/threads.c unit/upkeep.c unit/usage.c unit/words.c
unit_layers_SOURCES += unit/ceiling.c unit/meanwhile.c unit/options.c unit/trim.c unit/whole.c
unit_layers_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
unit_layers_LDADD = -lcriterion $(WHITE_BOX_LDADD)
