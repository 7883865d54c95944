process_tests = process/fork.bats process/loader.bats process/startup.bats process/threads.bats
TESTS += $(process_tests)
EXTRA_DIST += $(process_tests) process/throws.cc

check_PROGRAMS += process/helper process/early process/trivial
process_helper_SOURCES = \
	process/fork_hazards.c process/fork_storm.c process/fork_waits.c process/fork_window.c \
	process/loading.c process/realtime.c process/thread_exit.c
process_helper_SOURCES += process/fork_gate.c process/fork_readers.c process/fork_steps.c
process_helper_SOURCES += process/fork_caches.c process/loader.c
process_early_SOURCES = process/early.c
process_trivial_SOURCES = process/trivial.c

check_LTLIBRARIES += process/atfork.la process/lifetime.la process/plugin.la process/wrappers.la
process_atfork_la_SOURCES = process/atfork.c
process_atfork_la_LDFLAGS = $(PLUGIN_FLAGS) -Wl,-z,initfirst
process_lifetime_la_SOURCES = process/lifetime.c
process_lifetime_la_LDFLAGS = $(PLUGIN_FLAGS)
process_plugin_la_SOURCES = process/plugin.c
process_plugin_la_LDFLAGS = $(PLUGIN_FLAGS)
process_wrappers_la_SOURCES = process/wrappers.c
process_wrappers_la_LDFLAGS = $(PLUGIN_FLAGS)

check_LTLIBRARIES += process/guarded.la
process_guarded_la_SOURCES = process/guarded.c
process_guarded_la_LDFLAGS = $(PLUGIN_FLAGS)

check_LTLIBRARIES += process/last_handler.la
process_last_handler_la_SOURCES = process/last_handler.c
process_last_handler_la_LDFLAGS = $(PLUGIN_FLAGS) -Wl,-z,initfirst
