/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --block. */
#include "commands.h"
#include "common.h"
#include "image.h"
#include "names.h"
#include "reader.h"
#include "stacks.h"

#include "block/find.h"
#include "block/kinds.h"

struct finding {
    struct tc_history block;
    uintptr_t first_word;
    struct stack allocated, freed;
};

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
        copy_origin(&finding->allocated, &block);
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
    tc_text_flush(text);
    print_stack(target, stack, 2);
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
    struct tc_text text = {.sink = lines_to_stdout};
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
