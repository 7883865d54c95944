/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block's call stacks: copied in the reader, and printed outside it. */
#ifndef TC_TOOLS_STACKS_H
#define TC_TOOLS_STACKS_H

#include "target.h"

#include "heap/block.h"
#include "trace/stacks.h"

struct stack {
    size_t depth;
    uintptr_t frames[TC_STACK_MOST];
    uintptr_t plugins[TC_STACK_MOST];
};

void copy_stack(struct stack *copy, tc_stack stack);

/* A number that blocks share if one known stack allocated them, and otherwise zero. */
uintptr_t origin_of(const struct tc_block *block);
void copy_origin(struct stack *copy, const struct tc_block *block);

/* A line for each frame, on stdout. */
void print_stack(const struct target *target, const struct stack *stack, int indent);

#endif
