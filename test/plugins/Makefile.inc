plugins_tests = plugins/deepbind.bats plugins/php.bats
TESTS += $(plugins_tests)
VARIANT_TESTS += plugins/deepbind.bats
GLIBC_TESTS += $(plugins_tests)
EXTRA_DIST += $(plugins_tests) plugins/work.php

check_PROGRAMS += plugins/host
plugins_host_SOURCES = plugins/host.c
plugins_host_LDFLAGS = -export-dynamic

check_LTLIBRARIES += plugins/objects.la plugins/plugin.la
plugins_objects_la_SOURCES = plugins/objects.cc
plugins_objects_la_LDFLAGS = $(PLUGIN_FLAGS)
plugins_plugin_la_SOURCES = plugins/plugin.c
plugins_plugin_la_LDFLAGS = $(PLUGIN_FLAGS)
EXTRA_DIST += plugins/php.bash
