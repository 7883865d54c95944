sources += sys/abort.c sys/abort.h sys/clock.c sys/clock.h sys/cpus.c sys/cpus.h sys/futex.h
sources += sys/holds.h
sources += sys/kernel.h sys/lock.c sys/lock.h sys/log.c sys/log.h sys/memory.c sys/memory.h
sources += sys/options.c sys/options.h sys/options_glibc.c sys/options_parse.c sys/presence.c
sources += sys/presence.h sys/sharing.c sys/sharing.h sys/slice.h sys/text.c sys/text.h sys/words.c
sources += sys/words.h
sources += sys/options_jemalloc.c sys/options_jemalloc.h sys/options_value.c
sources += sys/ceiling.c sys/ceiling.h
