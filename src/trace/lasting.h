/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code that the program was started with, which dlclose never unloads. */
#ifndef TC_TRACE_LASTING_H
#define TC_TRACE_LASTING_H

#include "base/compiler.h"

/* From the constructor: takes what is loaded now for that code. */
void tc_lasting_count(void);

/* Finds its addresses, once. It takes the dynamic linker's lock, so call it from outside malloc. */
void tc_lasting_prepare(void);

/* False where in doubt. Takes no lock. */
bool tc_is_lasting_code(uintptr_t address);

#endif
