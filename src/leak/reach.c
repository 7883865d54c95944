/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The conservative marking. */
#include "leak/reach.h"

#include "block/find.h"
#include "debug/ledger.h"
#include "leak/maps.h"
#include "meta/pagemap.h"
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

void tc_reach_from_readable(struct tc_reach *reach, const char *start, const char *end)
{
    typedef uintptr_t __attribute__((may_alias)) word;
    const word *at = (const word *)tc_align_up((char *)start, sizeof *at);
    for (; reach->count && (const char *)(at + 1) <= end; at++) {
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

void tc_reach_from(struct tc_reach *reach, const char *start, const char *end)
{
    for (const char *next; start < end; start = next) {
        const char *page = tc_align_down((char *)start, tc_page_size);
        next = page + tc_page_size < end ? page + tc_page_size : end;
        if (tc_page_is_readable(page))
            tc_reach_from_readable(reach, start, next);
    }
}

void tc_reach_from_block(struct tc_reach *reach, const char *start, size_t size)
{
    if (size < tc_page_size)
        tc_reach_from_readable(reach, start, start + size);
    else
        tc_reach_from(reach, start, start + size);
}

void tc_reach_follow(struct tc_reach *reach)
{
    while (reach->unscanned) {
        const struct tc_node *node = reach->unscanned;
        reach->unscanned = node->next;
        tc_reach_from_block(reach, node->user, node->size);
    }
}
