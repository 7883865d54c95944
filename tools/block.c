/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --block. */
#include "commands.h"
#include "common.h"
#include "image.h"
#include "names.h"
#include "reader.h"

#include "block/find.h"
#include "block/kinds.h"
#include "sample/sites.h"
#include "user/members.h"

#include <string.h>

struct stack {
    size_t depth;
    uintptr_t frames[TC_STACK_MOST];
    uintptr_t plugins[TC_STACK_MOST];
};

struct finding {
    struct tc_history block;
    uintptr_t first_word;
    struct stack allocated, freed;
};

static void copy_stack(struct stack *copy, tc_stack stack)
{
    const uintptr_t *frames;
    copy->depth = tc_min(tc_stack_read(stack, &frames), TC_STACK_MOST);
    for (size_t i = 0; i < copy->depth; i++) {
        copy->frames[i] = frames[i];
        copy->plugins[i] = (uintptr_t)tc_stack_plugin(stack, frames[i]);
    }
}

static void copy_sample(struct stack *copy, const struct tc_span *span)
{
    const struct tc_member *member = tc_span_member(span);
    struct tc_site_line line;
    if (tc_site_read(member ? member->sample.site : span->sample.site, &line)) {
        copy->depth = tc_min(line.depth, TC_STACK_MOST);
        memcpy(copy->frames, line.frames, copy->depth * sizeof *line.frames);
    }
}

static void look_up(void *result, const void *address)
{
    struct finding *finding = result;
    struct tc_block block;
    tc_block_find(address, &block);
    finding->block = tc_kinds[block.kind].history(&block);
    if (block.state == TC_BLOCK_LIVE)
        finding->first_word = first_word_of(&block);
    copy_stack(&finding->allocated, finding->block.allocated.stack);
    copy_stack(&finding->freed, finding->block.freed.stack);
    if (block.kind == TC_SAMPLED)
        copy_sample(&finding->allocated, block.span);
}

static void to_stdout(void *unused, const char *bytes, size_t length)
{
    (void)unused;
    print_lines(stdout, bytes, length);
}

static void print_event(const struct target *target, struct tc_text *text, const char *what,
                        struct tc_event event, const struct stack *stack)
{
    if (!event.thread && !stack->depth)
        return;
    tc_text_add(text, "%s", what);
    if (event.thread)
        tc_text_add(text, " by thread %u in %s()", event.thread, tc_call_name(event.call));
    tc_text_add(text, "%s\n", stack->depth ? ":" : "");
    for (size_t i = 0; i < tc_min(stack->depth, TC_STACK_MOST); i++) {
        tc_text_add(text, "  ");
        tc_symbol_print(text, i, frame_name(target, stack->frames[i], stack->plugins[i]));
    }
}

static void print_place(struct tc_text *text, const char *p, const struct tc_history *block)
{
    size_t offset = (uintptr_t)p - (uintptr_t)block->start;
    tc_text_add(text, "%p is ", (const void *)p);
    if (!offset)
        tc_text_add(text, "the start of");
    else if ((uintptr_t)p < (uintptr_t)block->start)
        tc_text_add(text, "%zu bytes before", -offset);
    else if (offset < block->size)
        tc_text_add(text, "%zu bytes into", offset);
    else
        tc_text_add(text, "%zu bytes past the end of", offset - block->size);
    tc_text_add(text, " a %s block\n  start   %p\n  size    %zu\n",
                block->state == TC_BLOCK_LIVE ? "live" : "free", (const void *)block->start,
                block->size);
}

int show_block(struct target *target, uintptr_t address)
{
    const char *p = (const char *)address;
    const struct finding *finding = read_heap_or_exit(target, look_up, p, sizeof *finding);
    const struct tc_history *block = &finding->block;
    if (block->state > TC_BLOCK_FREED) {
        printf("0x%zx is in no block: %s\n", address,
               block->state == TC_BLOCK_FOREIGN  ? "it is not in use by this heap"
               : block->state == TC_BLOCK_UNUSED ? "the heap has not handed it out"
                                                 : "it is free, or has gone back to the kernel");
        return STATUS_NO;
    }
    struct tc_text text = {.sink = to_stdout};
    print_place(&text, p, block);
    if (block->kind == TC_DEBUG)
        tc_text_add(&text, "  serial  %zu\n", block->serial);
    const char *type = type_name(target, finding->first_word);
    if (type)
        tc_text_add(&text, "  type    %s\n", type);
    print_event(target, &text, "allocated", block->allocated, &finding->allocated);
    print_event(target, &text, "freed", block->freed, &finding->freed);
    tc_text_flush(&text);
    return 0;
}
