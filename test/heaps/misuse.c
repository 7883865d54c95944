/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mistakes with a user heap's blocks and handles. The first argument is a size. */
#include "heaps/heaps.h"

static tcalloc_heap *heap;
static size_t size;

/* It has neighbours on both sides. */
static char *victim(char **arguments)
{
    heap = new_heap();
    size = parse_number(arguments[0]);
    tcalloc_heap_malloc(heap, size);
    char *block = tcalloc_heap_malloc(heap, size);
    CHECK(block && tcalloc_heap_malloc(heap, size));
    return opaque(block);
}

static void *free_it(void *block)
{
    free(block);
    return NULL;
}

SCENARIO(double_free)
{
    char *block = victim(arguments);
    run_in_thread(free_it, block);
    free(block);
}

SCENARIO(interior_free)
{
    free(victim(arguments) + parse_number(arguments[1]));
}

SCENARIO(interior_free_by_owner)
{
    char *block = victim(arguments);
    become_owner(heap);
    free(block + parse_number(arguments[1]));
}

SCENARIO(parked_place)
{
    victim(arguments);
    become_owner(heap);
    /* Its slab must keep a block. Of three that were cut in a row, the second shares one. */
    char *block = NULL;
    for (int i = 0; i < 3; i++) {
        char *next = filled_in(heap, size, 1);
        block = i == 1 ? next : block;
    }
    char *stale = opaque(block + parse_number(arguments[2]));
    free(block);
    if (strcmp(arguments[1], "free") == 0)
        free(stale);
    else if (strcmp(arguments[1], "realloc") == 0)
        opaque(realloc(stale, size));
    else
        opaque_size(malloc_usable_size(stale));
}

SCENARIO(wrong_size)
{
    char *block = victim(arguments);
    free_sized(block, 2 * size);
}

SCENARIO(use_after)
{
    char *block = victim(arguments);
    (strcmp(arguments[1], "reset") == 0 ? tcalloc_heap_reset : tcalloc_heap_destroy)(heap);
    if (strcmp(arguments[2], "free") == 0)
        free(block);
    else if (strcmp(arguments[2], "realloc") == 0)
        opaque(realloc(block, 1));
    else if (strcmp(arguments[2], "should_move") == 0)
        tcalloc_should_move(block);
    else
        block[5] = 0;
    tcalloc_check_heap();
}

SCENARIO(overflow)
{
    char *block = victim(arguments);
    block[size] = 0;
    tcalloc_heap_destroy(heap);
}

SCENARIO(copy_past_the_end)
{
    char *block = victim(arguments);
    memset(block + 8, 0, opaque_size(size - 8));
    memset(block + 8, 0, opaque_size(size - 7));
}

static void *call_with(tcalloc_heap *handle, const char *name)
{
    if (strcmp(name, "malloc") == 0)
        return tcalloc_heap_malloc(handle, 8);
    if (strcmp(name, "calloc") == 0)
        return tcalloc_heap_calloc(handle, 1, MIB);
    if (strcmp(name, "aligned_alloc") == 0)
        return tcalloc_heap_aligned_alloc(handle, 64, 8);
    if (strcmp(name, "realloc") == 0)
        return tcalloc_heap_realloc(handle, NULL, 8);
    if (strcmp(name, "live_bytes") == 0)
        CHECK(tcalloc_heap_live_bytes(handle) == 0);
    else
        (strcmp(name, "reset") == 0 ? tcalloc_heap_reset : tcalloc_heap_destroy)(handle);
    return NULL;
}

static size_t reports;

static int carry_on(const struct tcalloc_report *report)
{
    reports += report->fault == TCALLOC_INVALID_POINTER;
    return 1;
}

/* The destroyed heap's record has gone to another, which must come to no harm. */
SCENARIO(destroyed_handle)
{
    tcalloc_heap *gone = new_heap();
    tcalloc_heap_destroy(gone);
    heap = new_heap();
    void *block = filled_in(heap, 8, 1);
    tcalloc_set_report_handler(carry_on);
    CHECK(call_with(gone, arguments[0]) == NULL && reports == 1);
    CHECK(tcalloc_heap_live_bytes(heap) == malloc_usable_size(block));
    tcalloc_heap_destroy(heap);
}

SCENARIO(wild_handle)
{
    filled_in(new_heap(), 8, 1);
    call_with((tcalloc_heap *)parse_number(arguments[0]), "malloc");
}
