/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the command can do with a target. Each returns the exit status, or exits if it fails. */
#ifndef TC_TOOLS_COMMANDS_H
#define TC_TOOLS_COMMANDS_H

#include "target.h"

#include "tcalloc.h"

int show_statistics(struct target *target, enum tcalloc_format format);
int watch(struct target *target, double seconds);
int show_types(struct target *target);
int show_block(struct target *target, uintptr_t address);

/* `seconds` is how long the process has to pick the order up. */
int give_order(struct target *target, enum tc_order_kind kind, const char *text, double seconds);

#endif
