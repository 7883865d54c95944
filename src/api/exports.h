/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a definition among the loaded modules. */
#ifndef TC_API_EXPORTS_H
#define TC_API_EXPORTS_H

/*
 * The first definition of the symbol that any module exports, in the order of loading, or NULL.
 *
 * dlsym will not do. It misses plugins that were opened locally, allocates when it fails, and
 * may give a program's stub for a function in place of the definition.
 */
void *tc_first_export(const char *name);

#endif
