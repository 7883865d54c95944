/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code that the program was started with, which dlclose never unloads. */
#ifndef TC_TRACE_PERMANENT_H
#define TC_TRACE_PERMANENT_H

#include "base/compiler.h"

/* Call it from the constructor: the modules that are loaded then count as permanent. */
TC_COLD void tc_permanent_count_modules(void);

/* Finds their addresses, once. It takes the dynamic linker's lock: call it outside malloc. */
void tc_permanent_find_code(void);

/* Always false until the addresses have been found. Takes no lock. */
bool tc_is_permanent_code(uintptr_t address);

#endif
