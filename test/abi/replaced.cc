/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program that replaces only plain new and delete: the other unaligned forms must reach them. */
#include <new>

#include "support/blocks.h"

namespace
{
/* The header makes our blocks invalid pointers to any delete but ours. */
constexpr size_t header = 16;
int allocations;
int releases;
} // namespace

__attribute__((noinline)) void *operator new(size_t size)
{
    if (size > MIB)
        throw std::bad_alloc();
    allocations++;
    return static_cast<char *>(opaque(filled_block(size + header, 0))) + header;
}

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif
__attribute__((noinline)) void operator delete(void *block) noexcept
{
    releases++;
    free(static_cast<char *>(opaque(block)) - header);
}

int main() // NOLINT(bugprone-exception-escape): an escape fails the test, as it should
{
    allocations = releases = 0;
    ::operator delete(::operator new(40));
    ::operator delete(::operator new(40), 40);
    ::operator delete(::operator new(40, std::nothrow), std::nothrow);
    ::operator delete[](::operator new[](40));
    ::operator delete[](::operator new[](40), 40);
    ::operator delete[](::operator new[](40, std::nothrow), std::nothrow);
    CHECK(allocations == 6 && releases == 6);

    CHECK(::operator new(2 * MIB, std::nothrow) == nullptr);
    CHECK(::operator new[](2 * MIB, std::nothrow) == nullptr);

    ::operator delete (::operator new (40, std::align_val_t{64}), 40, std::align_val_t{64});
    CHECK(allocations == 6 && releases == 6);
    return 0;
}
