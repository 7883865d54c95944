/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What libdw knows of an address. Nothing here ever contacts a debuginfod server.
 * It allocates, and needs a large stack.
 */
#ifndef TC_TRACE_LIBDW_H
#define TC_TRACE_LIBDW_H

#include "trace/symbols.h"

#include <stdio.h>

/* Starts a session. Only this calls the dynamic linker. NULL if libdw is not installed. */
struct tc_libdw *tc_libdw_open(void);
/* Tells it of the modules that are loaded, from the process's list of mappings. */
void tc_libdw_add_modules(struct tc_libdw *dw, FILE *maps);
void tc_libdw_close(struct tc_libdw *dw);

/*
 * Fills in the function, as its symbol is spelled, and the file and line, where known. If
 * `unloaded` is not NULL, the address was in that plugin, whose file is read if it is unchanged.
 */
void tc_libdw_find(struct tc_libdw *dw, const struct tc_plugin *unloaded, uintptr_t address,
                   struct tc_symbol *symbol);

/* Visits the function that holds an address, and each call that is inlined at that address. */
void tc_libdw_visit_scopes(struct tc_libdw *dw, const struct tc_plugin *unloaded, uintptr_t address,
                           tc_scope_visitor *visit, void *context);

#endif
