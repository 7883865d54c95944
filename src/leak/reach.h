/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which live debug blocks can be reached. Any aligned word that points into the
 * program's part of a block, or just past it, counts as a reference.
 */
#ifndef TC_LEAK_REACH_H
#define TC_LEAK_REACH_H

#include "trace/array.h"
#include "trace/stacks.h"

struct tc_node {
    const char *user;
    size_t size;
    struct tc_node *next; /* among those reached and not yet scanned */
    uint64_t serial;
    tc_stack stack;
    bool reached;
    uint8_t call; /* an enum tc_call */
};

struct tc_reach {
    struct tc_array memory;
    struct tc_node *nodes; /* in address order */
    size_t count;
    struct tc_node *unscanned;
};

/* Lists the live blocks, and marks the expected leaks as reached. It needs every lock. */
bool tc_reach_list(struct tc_reach *reach);

void tc_reach_node(struct tc_reach *reach, struct tc_node *node);

/* Reaches what some bytes point to; a tc_bytes_visitor. */
void tc_reach_from_bytes(void *reach, const char *start, const char *bytes, size_t size);

/* Scans the blocks reached so far, and those that they lead to. */
void tc_reach_follow(struct tc_reach *reach);

/* Reaches what a block points to, but for its pages that the program has protected. */
void tc_reach_from_block(struct tc_reach *reach, const char *start, size_t size);

#endif
