/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fuzz targets share. They are linked with the library's readers, but not with its log. */
#ifndef TEST_SOAK_FUZZ_H
#define TEST_SOAK_FUZZ_H

/* A failed assertion aborts, which is what makes libFuzzer keep the input. */
#undef NDEBUG
#include <assert.h>

#include "sys/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Lines printed since the last reset. Each is checked for raw control characters. */
extern size_t message_count;

/* Puts back the options that the process began with. */
void reset_options(void);
/* Resets the options, then loads them from an environment with these entries, which may be NULL. */
struct tc_options load_options(char *first, char *second);
bool same_options(const struct tc_options *one, const struct tc_options *other);

/* As asprintf. */
TC_PRINTF(1) char *format(const char *pattern, ...);

#endif
