/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deciding what nallocx promises. */
#include "block/promise.h"

#include "debug/debug.h"
#include "heap/heap.h"

enum tc_promise tc_promise;

/* Returns the decision, which is the caller's wish only if there was none yet. */
static enum tc_promise decide(enum tc_promise wish)
{
    enum tc_promise decided = tc_load(&tc_promise);
    while (decided == TC_PROMISE_UNDECIDED && !tc_compare_swap(&tc_promise, &decided, wish))
        continue;
    return decided == TC_PROMISE_UNDECIDED ? wish : decided;
}

size_t tc_promise_ask(size_t size, size_t alignment)
{
    size_t of_class = tc_heap_size_for(size, alignment);
    enum tc_promise wish = tc_debug_blocks_wanted() ? TC_PROMISE_SIZE_ASKED : TC_PROMISE_CLASS_SIZE;
    return of_class && decide(wish) == TC_PROMISE_SIZE_ASKED ? size : of_class;
}

size_t tc_promise_decide_size(size_t size, size_t alignment)
{
    size_t of_class = tc_heap_size_for(size, alignment);
    return of_class > size && decide(TC_PROMISE_SIZE_ASKED) == TC_PROMISE_CLASS_SIZE ? of_class
                                                                                     : size;
}
