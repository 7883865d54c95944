/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changing an option while the program runs. */
#ifndef TC_API_SETTING_H
#define TC_API_SETTING_H

#include "sys/text.h"

/*
 * As tcalloc_set_option, but the reason for a failure is added to `why`, with no heading or
 * newline, and what the new caps no longer allow is left to upkeep. The caller is outside the
 * gate, and holds no lock. Turning debug mode or the purge thread on may allocate.
 */
int tc_set_option(const char *text, struct tc_text *why);

#endif
