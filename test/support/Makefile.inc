check_LTLIBRARIES += support/libsupport.la
support_libsupport_la_SOURCES = \
	support/allocator.h support/blocks.c support/blocks.h support/check.c support/check.h \
	support/process.c support/process.h support/random.h support/scenario.c support/scenario.h \
	support/queries.h support/steps.c support/steps.h
support_libsupport_la_LDFLAGS = -static
