sources += sys/clock.c sys/clock.h sys/lock.c sys/lock.h sys/log.c sys/log.h sys/memory.c
sources += sys/memory.h sys/options.c sys/options.h sys/options_glibc.c sys/options_parse.c
sources += sys/sharing.c sys/sharing.h sys/kernel.h sys/text.c sys/text.h sys/words.c
sources += sys/words.h sys/cpus.c sys/cpus.h
