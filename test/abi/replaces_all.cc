/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program that replaces every operator that others are defined by: the rest must reach them. */
#include <new>

#include "support/blocks.h"

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif

namespace
{

enum kind { object, array, aligned_object, aligned_array };
constexpr std::align_val_t line{64};
int allocations[4];
int releases[4];

void *allocate(kind which, size_t size)
{
    if (size > MIB)
        throw std::bad_alloc();
    allocations[which]++;
    return aligned_alloc(64, 64 + size / 64 * 64);
}

void release(kind which, void *block)
{
    releases[which]++;
    free(block);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the brackets are the ends of operators' names
#define REPLACE(brackets, plain, aligned)                                 \
    void *operator new brackets(size_t size)                              \
    {                                                                     \
        return allocate(plain, size);                                     \
    }                                                                     \
    void *operator new brackets(size_t size, std::align_val_t)            \
    {                                                                     \
        return allocate(aligned, size);                                   \
    }                                                                     \
    void operator delete brackets(void *block) noexcept                   \
    {                                                                     \
        release(plain, block);                                            \
    }                                                                     \
    void operator delete brackets(void *block, std::align_val_t) noexcept \
    {                                                                     \
        release(aligned, block);                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

REPLACE(, object, aligned_object)
REPLACE([], array, aligned_array)

#define USE(brackets)                                                                    \
    ::operator delete brackets(::operator new brackets(40), 40);                         \
    ::operator delete brackets(::operator new brackets(40, std::nothrow), std::nothrow); \
    ::operator delete brackets(::operator new brackets(40, line), 40, line);             \
    ::operator delete brackets(::operator new brackets(40, line, std::nothrow), line,    \
                               std::nothrow);                                            \
    CHECK(::operator new brackets(2 * MIB, std::nothrow) == nullptr);                    \
    CHECK(::operator new brackets(2 * MIB, line, std::nothrow) == nullptr)

int main() // NOLINT(bugprone-exception-escape): an escape fails the test, as it should
{
    USE();
    USE([]);
    for (int which = object; which <= aligned_array; which++)
        CHECK(allocations[which] == 2 && releases[which] == 2);
    return 0;
}
