/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Catches debug mode's reports, so that one process can provoke thousands. */
#ifndef TEST_DEBUG_CATCH_H
#define TEST_DEBUG_CATCH_H

#include "support/scenario.h"

#pragma weak tcalloc_debug_begin
#pragma weak tcalloc_debug_end
#pragma weak tcalloc_set_report_handler
#pragma weak tcalloc_check_leaks
#pragma weak tcalloc_expect_leak

void catch_reports(void);

/* Whether there has been exactly one report since the last look, and it says this. */
bool caught(enum tcalloc_fault fault, const void *block, size_t size, ptrdiff_t offset);
/* The number of reports since the last look. */
size_t count_caught(void);

#endif
