/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One program for each kind of heap error, for any allocator. Each ends normally if let. */
#include <new>

#include "support/scenario.h"

// NOLINTBEGIN(clang-analyzer-*): the errors are the point
namespace
{

char *block_of(size_t size)
{
    return static_cast<char *>(opaque(filled_block(size, 1)));
}

char *freed(size_t size)
{
    char *block = block_of(size);

    block_of(size);
    free(opaque(block));
    return block;
}

void damage(size_t size, ptrdiff_t offset)
{
    char *block = block_of(size);

    block[offset] = 'x';
    free(opaque(block));
}

} // namespace

/* With external linkage, or the compiler would know which function to call. */
struct Shape {
    virtual ~Shape() = default;
    virtual int corners()
    {
        return 0;
    }
};

SCENARIO(double_free)
{
    free(freed(40));
}

SCENARIO(double_free_after_a_write)
{
    free(memset(freed(40), 0, 16));
}

SCENARIO(double_free_after_reuse)
{
    char *stale = freed(40);

    block_of(40);
    free(stale);
}

SCENARIO(realloc_after_free)
{
    opaque(realloc(freed(40), 40));
}

SCENARIO(interior_pointer)
{
    free(opaque(block_of(100) + 16));
}

SCENARIO(stack_pointer)
{
    alignas(16) char buffer[64] = {};

    free(opaque(buffer + 16));
}

SCENARIO(size_too_large)
{
    operator delete(opaque(operator new(40)), 4000);
}

SCENARIO(size_too_small)
{
    operator delete(opaque(operator new(40)), 36);
}

SCENARIO(new_then_free)
{
    free(opaque(new int));
}

SCENARIO(malloc_then_delete)
{
    delete static_cast<int *>(opaque(malloc(sizeof(int))));
}

SCENARIO(new_array_then_delete)
{
    delete static_cast<int *>(opaque(new int[10]));
}

SCENARIO(new_then_delete_array)
{
    delete[] static_cast<int *>(opaque(new int));
}

SCENARIO(overflow_by_one)
{
    damage(41, 41);
}

SCENARIO(overflow_of_a_large_block)
{
    damage(100001, 100001);
}

SCENARIO(underflow_by_one)
{
    block_of(40);
    damage(40, -1);
}

SCENARIO(write_after_free)
{
    freed(40)[20] = 'x';
}

SCENARIO(write_after_reuse)
{
    char *stale = freed(40);

    block_of(40);
    stale[20] = 'x';
}

SCENARIO(write_after_realloc)
{
    char *stale = block_of(40);

    opaque(realloc(opaque(stale), 44));
    stale[20] = 'x';
}

SCENARIO(virtual_call_after_delete)
{
    auto *shape = static_cast<Shape *>(opaque(new Shape));

    operator delete(opaque(shape));
    static_cast<Shape *>(opaque(shape))->corners();
}

SCENARIO(uninitialised_pointer)
{
    static int target;
    auto **old = static_cast<int **>(malloc(40));

    old[3] = &target;
    free(opaque(old));
    *static_cast<int *volatile *>(opaque(malloc(40)))[3] = 1;
}

SCENARIO(read_past_the_end)
{
    char *block = block_of(41);

    opaque_size(static_cast<unsigned char>(block[41]));
    free(block);
}

SCENARIO(read_past_an_aligned_end)
{
    char *block = block_of(48);

    opaque_size(static_cast<unsigned char>(block[48]));
    free(block);
}

SCENARIO(read_after_free)
{
    opaque_size(static_cast<unsigned char>(freed(40)[20]));
}

SCENARIO(leak)
{
    block_of(40);
}
// NOLINTEND(clang-analyzer-*)
