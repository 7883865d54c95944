/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finding the debug file of a stripped module, on this machine only. libdw's standard
 * finder cannot be used: it goes on to ask debuginfod servers, here from inside malloc.
 */
#ifndef TC_TRACE_DEBUGFILE_H
#define TC_TRACE_DEBUGFILE_H

#include "base/compiler.h"

/*
 * libdw's find_debuginfo callback. `link` and `checksum` are from the .gnu_debuglink section
 * of the file at `path`. Returns a descriptor and an allocated path in `found`, or -1.
 */
typedef int tc_debug_file_finder(void *module, void **user_data, const char *name, uint64_t base,
                                 const char *path, const char *link, uint32_t checksum,
                                 char **found);

tc_debug_file_finder tc_debug_file_find;

/* Looks up the functions that the finder needs, so that it never calls the dynamic linker. */
void tc_debug_file_prepare(void *libdw);

#endif
