/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Advice that a program leaves on a freed block must not reach later blocks. */
#include <sys/mman.h>
#include <unistd.h>

#include "support/scenario.h"

/* Arguments: the size of the buffers, and the advice. */
SCENARIO(advice_ends_with_its_block)
{
    size_t size = parse_number(arguments[0]);
    char *buffers[3];

    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = aligned_alloc(page_size(), size);
        CHECK(buffers[i] != NULL);
        if (madvise(memset(buffers[i], 1, size), size, (int)parse_number(arguments[1])) != 0)
            skip_test("this kernel does not know that advice");
    }
    /* A child may free them too, though it has not got their pages. */
    pid_t child = fork_child();
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        free(buffers[i]);
    void *chain = chain_allocate(KIB, 8 * MIB);
    tcalloc_check_heap();
    if (child == 0)
        _exit(0);
    await_child(child);

    child = fork_child();
    if (child == 0) {
        size_t bytes = 0;
        for (void **link = chain; link; link = *link)
            bytes += KIB;
        _exit(bytes != 8 * MIB);
    }
    await_child(child);
}
