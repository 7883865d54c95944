/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The conservative marking. */
#include "leak/reach.h"

#include "block/find.h"
#include "debug/ledger.h"
#include "meta/pagemap.h"
#include "sys/maps.h"
#include "sys/memory.h"

static void add_node(struct tc_block *block, void *memory)
{
    union tc_status status = tc_status_of(block);
    struct tc_node node = {block->start,
                           block->size,
                           .serial = tc_origin_of(block).serial,
                           .stack = status.stack,
                           .call = tc_status_of(block).call,
                           .reached = status.expected || !tc_origin_of(block).checked};
    if (block->state == TC_BLOCK_LIVE)
        tc_array_append(memory, &node, sizeof node);
}

void tc_reach_node(struct tc_reach *reach, struct tc_node *node)
{
    node->reached = true;
    node->next = reach->unscanned;
    reach->unscanned = node;
}

bool tc_reach_list(struct tc_reach *reach)
{
    tc_blocks_walk(TC_KIND(TC_DEBUG), add_node, &reach->memory);
    reach->nodes = reach->memory.items;
    reach->count = reach->memory.size / sizeof *reach->nodes;
    for (size_t i = 0; i < reach->count; i++) {
        if (reach->nodes[i].reached)
            tc_reach_node(reach, &reach->nodes[i]);
    }
    return !reach->memory.failed;
}

void tc_reach_from_bytes(void *context, const char *start, const char *bytes, size_t size)
{
    typedef uintptr_t __attribute__((may_alias)) word;
    struct tc_reach *reach = context;
    const word *at = (const word *)(bytes + -(uintptr_t)start % sizeof *at);
    for (; reach->count && (const char *)(at + 1) <= bytes + size; at++) {
        uintptr_t address = *at;
        if (!tc_pagemap_leaf(address >> TC_PAGE_SHIFT))
            continue;
        struct tc_node *node = reach->nodes;
        for (size_t left = reach->count; left > 1; left -= left / 2)
            node += (uintptr_t)node[left / 2].user <= address ? left / 2 : 0;
        if (!node->reached && address - (uintptr_t)node->user <= node->size)
            tc_reach_node(reach, node);
    }
}

void tc_reach_from_block(struct tc_reach *reach, const char *start, size_t size)
{
    if (size < tc_page_size)
        tc_reach_from_bytes(reach, start, start, size);
    else
        tc_bytes_visit(start, start + size, tc_reach_from_bytes, reach);
}

void tc_reach_follow(struct tc_reach *reach)
{
    while (reach->unscanned) {
        const struct tc_node *node = reach->unscanned;
        reach->unscanned = node->next;
        tc_reach_from_block(reach, node->user, node->size);
    }
}
