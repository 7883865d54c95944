/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that these tests find in whichever build is preloaded. */
#ifndef TEST_PROFILE_API_H
#define TEST_PROFILE_API_H

#include "support/scenario.h"

#pragma weak tcalloc_profile_start
#pragma weak tcalloc_profile_stop
#pragma weak tcalloc_profile_dump
#pragma weak tcalloc_set_report_handler
#pragma weak tcalloc_debug_begin
#pragma weak tcalloc_debug_end
#pragma weak tcalloc_check_leaks
#pragma weak tcalloc_remaining_bytes
#pragma weak tcalloc_heap_walk
#pragma weak tcalloc_get_stats

/* A function that reports and profiles must name. */
#define NAMED __attribute__((noinline))

/* Waits until this file of a process has been written. */
void await_profile(const char *prefix, pid_t process, size_t number);

#endif
