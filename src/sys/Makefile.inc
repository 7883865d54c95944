sources += sys/clock.c sys/clock.h sys/cpus.c sys/cpus.h sys/futex.h sys/kernel.h sys/lock.c
sources += sys/lock.h sys/log.c sys/log.h sys/memory.c sys/memory.h sys/options.c sys/options.h
sources += sys/options_glibc.c sys/options_parse.c sys/sharing.c sys/sharing.h sys/text.c sys/text.h
sources += sys/words.c sys/words.h
