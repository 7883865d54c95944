/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills, stamps and chains of blocks. */
#include "support/blocks.h"

#include <errno.h>

const size_t tier_sizes[] = {
    1, 16, 48, 257, 1000, SMALL_MAX, SMALL_MAX + 1, 100 * KIB, 3 * MIB, MEDIUM_MAX, MEDIUM_MAX + 1,
    0};

enum { DENSE_BYTES = 1024, CHAIN_FILL = 0x5a };

bool is_filled(const void *block, size_t size, int byte)
{
    const unsigned char *bytes = block;

    return size == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static unsigned char stamp_byte(uint64_t tag, size_t offset)
{
    return (unsigned char)(((tag + offset) * 0x9e3779b97f4a7c15) >> 56);
}

/* Every byte at the start, then about sixteen page starts, then the last byte. */
static size_t next_stamped(size_t offset, size_t size)
{
    size_t stride = (size / 16 | 4095) + 1;

    if (offset < DENSE_BYTES || offset == size - 1)
        return offset + 1;
    size_t next = (offset / stride + 1) * stride;
    return next < size ? next : size - 1;
}

void stamp(void *block, size_t size, uint64_t tag)
{
    unsigned char *bytes = block;

    for (size_t offset = 0; offset < size; offset = next_stamped(offset, size))
        bytes[offset] = stamp_byte(tag, offset);
}

bool has_stamp(const void *block, size_t size, size_t length, uint64_t tag)
{
    const unsigned char *bytes = block;

    for (size_t offset = 0; offset < size && offset < length; offset = next_stamped(offset, size))
        if (bytes[offset] != stamp_byte(tag, offset))
            return false;
    return true;
}

static size_t chain_grow(void **chain, size_t size, size_t total)
{
    size_t gained = 0;

    for (; gained < total; gained += size) {
        errno = 0;
        void **block = malloc(size);
        if (!block)
            break;
        memset(block, CHAIN_FILL, size);
        *block = *chain;
        *chain = block;
    }
    return gained;
}

void *chain_allocate(size_t size, size_t total)
{
    void *chain = NULL;

    CHECK_AT_MOST(total, chain_grow(&chain, size, total));
    return chain;
}

size_t chain_exhaust(void **chain, size_t size, size_t give_up_at)
{
    size_t gained = chain_grow(chain, size, give_up_at);

    CHECK(gained < give_up_at);
    CHECK(errno == ENOMEM);
    return gained;
}

void chain_free(void *chain)
{
    while (chain) {
        void *next = *(void **)chain;
        free(chain);
        chain = next;
    }
}
