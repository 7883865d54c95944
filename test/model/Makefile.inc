TESTS += model/model.bats
VARIANT_TESTS += model/model.bats
EXTRA_DIST += model/level.awk model/model.bats

check_PROGRAMS += model/random model/handoff model/phases
model_random_SOURCES = model/random.c model/shadow.c model/shadow.h
model_handoff_SOURCES = model/handoff.c
model_phases_SOURCES = model/phases.c model/shadow.c support/stall.c
model_phases_LDADD = $(LDADD) -lrt
