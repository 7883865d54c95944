/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for the target's addresses. They come from the target, so they are escaped in print. */
#ifndef TC_TOOLS_NAMES_H
#define TC_TOOLS_NAMES_H

#include "target.h"

#include "trace/symbols.h"

/* The C++ type of an object that begins with this word, if that points into a vtable; or NULL. */
const char *type_name(const struct target *target, uintptr_t word);

/* `plugin` is the address of the library's record of the plugin that the frame was in, or zero. */
struct tc_symbol frame_name(const struct target *target, uintptr_t return_address,
                            uintptr_t plugin);

#endif
