/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What libtcalloc offers beyond <stdlib.h> and <malloc.h>.
 *
 * Any thread may call these at any time, but a signal handler only tcalloc_remaining_bytes.
 */
#ifndef TCALLOC_H
#define TCALLOC_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as "MAJOR.MINOR.PATCH". */
const char *tcalloc_version(void);

/*
 * Gives the calling thread's cached blocks back to the heap, sooner than they
 * would be taken back during a long sleep. The cache fills again by itself.
 */
void tcalloc_thread_flush(void);

/*
 * Changes one option while the program runs; `setting` is "name=value". Returns zero, or
 * changes nothing and returns ENOENT for an unknown name, EINVAL for a bad value, or EPERM
 * for an option that is fixed at start-up. Any other errno value means that the purge thread,
 * the guards' pool or the profile could not be started. It prints the reason.
 */
int tcalloc_set_option(const char *setting);

/*
 * A heap holds blocks that can all be freed at once. They are ordinary in every other way:
 * free, realloc and malloc_usable_size take them, and realloc keeps them in their heap.
 * Any number of threads may use a heap at once, except while it is reset or destroyed.
 */
typedef struct tcalloc_heap tcalloc_heap;

/* NULL and ENOMEM if memory has run out. */
tcalloc_heap *tcalloc_heap_create(void);

/* Frees every block of the heap, and the heap. NULL is ignored. */
void tcalloc_heap_destroy(tcalloc_heap *heap);

/* Frees every block of the heap, which can then be used again. */
void tcalloc_heap_reset(tcalloc_heap *heap);

/* As malloc, calloc and aligned_alloc. */
void *tcalloc_heap_malloc(tcalloc_heap *heap, size_t size);
void *tcalloc_heap_calloc(tcalloc_heap *heap, size_t count, size_t size);
void *tcalloc_heap_aligned_alloc(tcalloc_heap *heap, size_t alignment, size_t size);

/* As realloc, but the result is in `heap`, wherever `p` came from. */
void *tcalloc_heap_realloc(tcalloc_heap *heap, void *p, size_t size);

/* The sum of the usable sizes of the heap's blocks. */
size_t tcalloc_heap_live_bytes(const tcalloc_heap *heap);

/* Whether moving the live block `p` would help to empty its slab. */
int tcalloc_should_move(const void *p);

/*
 * Returns a copy of the live block `p` in the slab that is being filled, with the same usable
 * size, alignment and heap. Free `p` once nothing points to it. NULL means that it should stay.
 */
void *tcalloc_packed_copy(const void *p);

/*
 * Called, with no lock held, when a request of `size` bytes would pass
 * `limit=SIZE` even after a purge. It may allocate and free. Return non-zero
 * after freeing something to have the request tried again, or zero to let it
 * fail with NULL and ENOMEM. Compilers assume that malloc runs none of the
 * program's code, so make the variables that it changes volatile or atomic.
 */
typedef int (*tcalloc_limit_handler)(size_t size);

/* Installs `handler` (NULL for none) and returns the previous one. */
tcalloc_limit_handler tcalloc_set_limit_handler(tcalloc_limit_handler handler);

/*
 * Checks the heap's invariants and, in debug mode, the red zones and the fill
 * of freed blocks. Damage is reported, and aborts the program.
 */
void tcalloc_check_heap(void);

/*
 * Turns debug mode on for the whole process, until the matching end. Calls nest.
 * A block that was allocated meanwhile is checked for the rest of its life.
 */
void tcalloc_debug_begin(void);
void tcalloc_debug_end(void);

/*
 * Reports the blocks from debug mode that nothing points to, and returns how many.
 * If it cannot check, as when debug mode has never been on, it says why and returns
 * (size_t)-1. Other threads stand still meanwhile, and a sleep may end with EINTR.
 */
size_t tcalloc_check_leaks(void);

/*
 * Keeps the block that `p` points into, and all that it leads to, out of leak reports
 * until it is freed or resized. Returns zero if that is no live block from debug mode.
 */
int tcalloc_expect_leak(const void *p);

enum tcalloc_fault {
    TCALLOC_WRITE_AFTER_FREE = 1,
    TCALLOC_OVERFLOW,
    TCALLOC_UNDERFLOW,
    TCALLOC_DOUBLE_FREE,
    TCALLOC_INVALID_POINTER,
    TCALLOC_INVALID_SIZE,
    TCALLOC_MISMATCH,
    TCALLOC_LEAK,
    TCALLOC_READ_AFTER_FREE
};

/* Later releases may add fields at the end. What is unknown is zero. */
struct tcalloc_report {
    enum tcalloc_fault fault;
    const char *text; /* the whole report; it lasts until the handler returns */
    const void *block;
    size_t size; /* of the block, or of all the lost blocks */
    size_t serial;
    ptrdiff_t offset; /* in the block, of the first changed byte or of the bad pointer */
};

/*
 * Gets the reports of debug mode, the guards and the checked memcpy in place of stderr or the
 * log, with no lock held. It may allocate. Return zero to end the program, or non-zero to carry
 * on: damage is then repaired, a call with a bad pointer does nothing, and an access that a guard
 * stopped goes ahead. Leaks never end the program.
 */
typedef int (*tcalloc_report_handler)(const struct tcalloc_report *report);

/* Installs `handler` (NULL for none) and returns the previous one. */
tcalloc_report_handler tcalloc_set_report_handler(tcalloc_report_handler handler);

/*
 * Starts sampling allocations for heap profiles named PREFIX.<pid>.<n>.heap; NULL keeps
 * the present prefix. This and tcalloc_profile_dump return zero or an errno value.
 */
int tcalloc_profile_start(const char *prefix);

/* Stops sampling new allocations. */
void tcalloc_profile_stop(void);

/* Writes the next heap profile now. */
int tcalloc_profile_dump(void);

/*
 * Statistics. Sizes are in bytes, and exact while the other threads are still.
 *
 * Later releases may add fields at the end of each struct, so every call takes the
 * caller's `size` of it. No more than that is written, and fields that the library
 * does not know are set to zero.
 */

/* mapped = live + cached + slab_free + dirty + clean */
struct tcalloc_stats {
    size_t live;      /* the usable sizes of the program's blocks */
    size_t cached;    /* freed, and in a cache or the quarantine */
    size_t slab_free; /* free inside slabs, the padding of large blocks, and red zones */
    size_t dirty;     /* free, and not yet given back to the kernel */
    size_t clean;     /* free, and not resident */
    size_t mapped;
    size_t metadata;  /* set aside for the library's own records; not in `mapped` */
    size_t huge;      /* the part of `live` in mappings of their own */
    size_t threads;   /* that have a cache */
    size_t arenas;    /* in use */
    size_t guarded;   /* live blocks that have a guard */
    size_t unguarded; /* blocks so far, live or not, that were chosen for a guard and got none */
    size_t peak;      /* the highest value of the count that the option `limit` bounds */
    size_t purged;    /* given back to the kernel so far */
    size_t refaulted; /* the part of `purged` that was needed again */
};

/* Reads counters, so it is quick outside debug mode. Returns the bytes that it knew of. */
size_t tcalloc_get_stats(struct tcalloc_stats *stats, size_t size);

/* What the kernel shows: resident = slabs + large + unused + metadata */
struct tcalloc_footprint {
    size_t address_space; /* of the heap and its metadata */
    size_t resident;
    size_t slabs;  /* which hold the small blocks, free or not */
    size_t large;  /* all other blocks, live or cached */
    size_t unused; /* dirty or clean memory */
    size_t metadata;
};

/* Asks about every page. Returns the bytes that it knew of, or zero if the kernel refuses. */
size_t tcalloc_get_footprint(struct tcalloc_footprint *footprint, size_t size);

/* Blocks too large for slabs are counted by powers of two. */
struct tcalloc_class_stats {
    size_t size; /* the most that one of its blocks holds */
    size_t live_blocks;
    size_t live_bytes;
    size_t cached_blocks;
    size_t free_blocks; /* in its slabs */
    size_t slabs;
    size_t slab_bytes;
    size_t fullness[5]; /* slabs by live and cached blocks: under 1/4, 1/2, 3/4, all; and full */
};

struct tcalloc_arena_stats {
    size_t threads;
    size_t contended; /* times that a thread found it locked */
    size_t mapped; /* this and the next are 0 if an earlier arena counts the pages that both use */
    size_t used;   /* by slabs and larger blocks */
};

/* These fill up to `count` elements of `size` bytes, and return how many there are in all. */
size_t tcalloc_get_classes(struct tcalloc_class_stats *classes, size_t count, size_t size);
size_t tcalloc_get_arenas(struct tcalloc_arena_stats *arenas, size_t count, size_t size);

enum tcalloc_format { TCALLOC_SUMMARY, TCALLOC_TEXT, TCALLOC_JSON, TCALLOC_PROMETHEUS };

/* Prints the statistics and flushes the stream. Returns zero or an errno value. */
int tcalloc_print_stats(FILE *stream, enum tcalloc_format format);

/* Later releases may add fields at the end. All but the first two are zero outside debug mode. */
struct tcalloc_block {
    void *address;
    size_t size; /* as malloc_usable_size gives it */
    size_t serial;
    void *const *frames; /* return addresses at its allocation, innermost first */
    size_t depth;
};

/* Called with no lock held; it may allocate and free. Return non-zero to end the walk. */
typedef int (*tcalloc_visitor)(const struct tcalloc_block *block, void *context);

/*
 * Visits, in address order, the blocks that were live as the call began. Nothing keeps
 * one from being freed before its turn. Returns zero, or ENOMEM before the first visit.
 */
int tcalloc_heap_walk(tcalloc_visitor visit, void *context);

/* A point in time: debug blocks made so far have serial numbers up to this, later ones above. */
size_t tcalloc_serial_now(void);

/* As tcalloc_heap_walk, but for the debug blocks with from < serial <= to, by serial number. */
int tcalloc_heap_walk_between(size_t from, size_t to, tcalloc_visitor visit, void *context);

/*
 * Reports those blocks with their stacks, and returns how many. If it cannot, as when
 * debug mode has never been on, it says why and returns (size_t)-1.
 */
size_t tcalloc_report_between(size_t from, size_t to);

/*
 * The bytes from any address to the end of its block, or (size_t)-1 if it is in none of
 * ours. For a debug block the size is exact, and a red zone or a quarantined block gives
 * zero. It takes constant time and no lock, and a signal handler may call it.
 */
size_t tcalloc_remaining_bytes(const void *p);

/* For libtcalloc-memcpy alone. What it points to may change with any version. */
const struct tc_bounds *tcalloc_private_bounds(void);

#ifdef __cplusplus
}
#endif

#endif
