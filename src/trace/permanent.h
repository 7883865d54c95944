/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The code that the program was started with, which dlclose never unloads. It is listed once, at
 * start-up, so that nothing later has to ask the dynamic linker.
 */
#ifndef TC_TRACE_PERMANENT_H
#define TC_TRACE_PERMANENT_H

#include "base/compiler.h"

struct tc_permanent {
    uintptr_t start, size; /* of its code */
    uintptr_t bias;        /* what loading added to the addresses in its file */
    const char *name;      /* empty for the program */
};

/* Call it from the constructor: the modules that are loaded then count as permanent. */
TC_COLD void tc_permanent_list_modules(void);

/* The permanent module that has this code, or NULL. Takes no lock. */
const struct tc_permanent *tc_permanent_at(uintptr_t address);

#endif
