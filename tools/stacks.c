/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stacks from the library's store, and from the profile's samples. */
#include "stacks.h"

#include "common.h"
#include "names.h"

#include "block/kinds.h"
#include "sample/sites.h"
#include "user/members.h"

#include <string.h>

void copy_stack(struct stack *copy, tc_stack stack)
{
    const uintptr_t *frames;
    copy->depth = tc_min(tc_stack_read(stack, &frames), TC_STACK_MOST);
    for (size_t i = 0; i < copy->depth; i++) {
        copy->frames[i] = frames[i];
        copy->plugins[i] = (uintptr_t)tc_stack_plugin(stack, frames[i]);
    }
}

static const struct tc_site *site_of(const struct tc_block *block)
{
    const struct tc_member *member = tc_span_member(block->span);
    return member ? member->sample.site : block->span->sample.site;
}

uintptr_t origin_of(const struct tc_block *block)
{
    if (block->kind == TC_SAMPLED)
        return (uintptr_t)site_of(block);
    return block->kind == TC_ORDINARY ? 0 : tc_kinds[block->kind].history(block).allocated.stack;
}

void copy_origin(struct stack *copy, const struct tc_block *block)
{
    struct tc_site_line line;
    if (block->kind != TC_SAMPLED) {
        copy_stack(copy, (tc_stack)origin_of(block));
    } else if (tc_site_read(site_of(block), TC_NOW, &line)) {
        copy->depth = tc_min(line.depth, TC_STACK_MOST);
        memcpy(copy->frames, line.frames, copy->depth * sizeof *line.frames);
    }
}

void print_stack(const struct target *target, const struct stack *stack, int indent)
{
    struct tc_text text = {.sink = lines_to_stdout};
    for (size_t i = 0; i < tc_min(stack->depth, TC_STACK_MOST); i++) {
        struct tc_symbol symbol = frame_name(target, stack->frames[i], stack->plugins[i]);
        printf("%*s", indent, "");
        tc_symbol_print(&text, i, symbol);
        tc_text_flush(&text);
    }
}
