# ./dev soak runs these; "make check" only builds their programs and plugins.
EXTRA_DIST += \
	soak/arrays.py soak/churn.php soak/Churn.java soak/churn.js soak/common.bash soak/compare.awk soak/explained.txt \
	soak/fill.lua soak/fuzz soak/outcomes.py soak/parts \
	soak/packages.txt soak/packages-java.txt soak/packages-node.txt

check_PROGRAMS += soak/days
soak_days_SOURCES = soak/days.c
soak_days_LDADD =

check_LTLIBRARIES += soak/roomy.la soak/standins.la soak/witness.la
soak_roomy_la_LDFLAGS = $(PLUGIN_FLAGS)
soak_roomy_la_SOURCES = soak/roomy.c
soak_standins_la_LDFLAGS = $(PLUGIN_FLAGS)
soak_standins_la_SOURCES = soak/standins.c
soak_witness_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/bench
soak_witness_la_LDFLAGS = $(PLUGIN_FLAGS)
soak_witness_la_SOURCES = soak/witness.c
