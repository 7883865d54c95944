/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the scenarios of options share. */
#ifndef TEST_OPTIONS_OPTIONS_H
#define TEST_OPTIONS_OPTIONS_H

#include "support/scenario.h"

#pragma weak tcalloc_set_option
#pragma weak tcalloc_get_stats

/* Fails unless the setting is accepted. */
void set_option(const char *setting);
/* Waits until the process has exactly so many. */
void await_threads(size_t count);
struct tcalloc_stats read_stats(void);

#endif
