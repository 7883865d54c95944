sources += stats/census.c stats/census.h stats/figures.c stats/figures.h stats/footprint.c
sources += stats/glibc.c stats/glibc.h stats/totals.c stats/totals.h
sources += stats/formats.c stats/formats.h stats/prometheus.c
