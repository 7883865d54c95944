/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the tests of the layers share. Criterion runs each test in a new process and allocates
 * from the C library, so every test starts with an empty heap that nothing else touches.
 */
#ifndef TEST_UNIT_SUITE_H
#define TEST_UNIT_SUITE_H

#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "api/startup.h"
#include "cache/gate.h"
#include "span/supply.h"
#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"
#include "support/random.h"
#include "sys/memory.h"
#include "sys/options.h"

/* A suite whose every test leaves the heap whole. */
#define HEAP_SUITE(name) TestSuite(name, .fini = check_heap, .timeout = 120)
#define PLAIN_SUITE(name) TestSuite(name, .timeout = 120)

#define assert_equal(actual, expected) assert_ordered(actual, ==, expected)
#define assert_ordered(left, operator, right)                                              \
    do {                                                                                   \
        uintptr_t left_value = (uintptr_t)(left);                                          \
        uintptr_t right_value = (uintptr_t)(right);                                        \
        if (!(left_value operator right_value))                                            \
            fail_comparison(__FILE__, __LINE__, #left " " #operator" " #right, left_value, \
                            right_value);                                                  \
    } while (0)
#define assert_true(condition) assert_equal(!!(condition), true)

#define inside_gate(statement)      \
    do {                            \
        assert_true(tc_gate_try()); \
        statement;                  \
        tc_gate_leave();            \
    } while (0)

__attribute__((noreturn)) void fail_comparison(const char *file, int line, const char *text,
                                               size_t left, size_t right);

void check_heap(void);

/* Skips the test in a build with one arena. */
struct tc_arena *second_arena(void);

/* A span from the first space. */
struct tc_span *new_span(size_t size);
void free_span(struct tc_span *span);

/* Takes exactly `count` blocks from an arena, as a thread's cache would. */
void take_blocks(struct tc_arena *arena, size_t cls, void **blocks, size_t count);

/* Purges every free page inside slabs, and returns the bytes. */
size_t purge_slabs(void);

bool is_resident(void *address);

/* The allocator's clock stands still but for these, so no test depends on how long it takes. */
void advance_clock(uint64_t milliseconds);
/* Of the exact clock, which ends a slice. */
void advance_clock_at_each_look(uint64_t microseconds);

#endif
