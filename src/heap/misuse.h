/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports of pointers and sizes that cannot be right. Each ends in SIGABRT. */
#ifndef TC_HEAP_MISUSE_H
#define TC_HEAP_MISUSE_H

#include "heap/block.h"
#include "sys/text.h"

/* The function that the program called. */
enum tc_call {
    TC_CALL_MALLOC, /* or any other C function that allocates */
    TC_CALL_NEW,
    TC_CALL_NEW_ARRAY,
    TC_CALL_REALLOC,
    TC_CALL_FREE,
    TC_CALL_FREE_SIZED,
    TC_CALL_FREE_ALIGNED_SIZED,
    TC_CALL_DELETE,
    TC_CALL_DELETE_ARRAY,
    TC_CALL_USABLE_SIZE,
};

const char *tc_call_name(enum tc_call call);

/* Adds the line that tc_misuse_pointer starts with, without its end. */
void tc_misuse_describe_pointer(struct tc_text *text, enum tc_call call, const void *p,
                                enum tc_verdict verdict, const struct tc_block *block);

TC_COLD TC_NORETURN void tc_misuse_pointer(enum tc_call call, const void *p,
                                           enum tc_verdict verdict, const struct tc_block *block);
TC_COLD TC_NORETURN void tc_misuse_size(enum tc_call call, const struct tc_block *block,
                                        size_t size, size_t alignment);

/* Finds a live block, or reports what `p` is instead. */
TC_INLINE void tc_block_expect(enum tc_call call, void *p, struct tc_block *block)
{
    enum tc_verdict verdict = tc_block_find(p, block);
    if (tc_unlikely(verdict != TC_BLOCK_LIVE))
        tc_misuse_pointer(call, p, verdict, block);
}

#endif
