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

/* The same frame as one call for each function that is inlined there, the outermost first. */
struct calls {
    struct tc_symbol *list; /* whose strings are copies */
    size_t count;
};

struct calls calls_at(const struct target *target, uintptr_t return_address);

struct global {
    const char *name; /* NULL if no symbol covers the address */
    struct range range;
};

struct global global_at(struct module *module, uintptr_t address);

#endif
