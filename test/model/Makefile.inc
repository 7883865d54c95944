TESTS += model/depots.bats model/model.bats model/span_bins.bats
VARIANT_TESTS += model/model.bats
EXTRA_DIST += model/depots.bats model/level.awk model/model.bats model/span_bins.bats

check_PROGRAMS += model/random model/handoff model/phases model/depots model/span_bins
model_random_SOURCES = model/random.c model/shadow.c model/shadow.h
model_handoff_SOURCES = model/handoff.c
model_phases_SOURCES = model/phases.c model/shadow.c support/stall.c
model_phases_LDADD = $(LDADD) -lrt
model_depots_SOURCES = model/depots.c
model_depots_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
model_depots_LDADD = $(WHITE_BOX_LDADD)
model_span_bins_SOURCES = model/span_bins.c model/shadow.c kernel/kernel.c support/stall.c
model_span_bins_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
model_span_bins_LDADD = $(WHITE_BOX_LDADD) -lrt
