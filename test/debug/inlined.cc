/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loses blocks of four sizes in four ways. It is built as a program, and as a plugin. */
#include <cstdlib>

#define INLINE inline __attribute__((always_inline))

void *volatile last;

namespace shop
{

struct Shelf {
    static INLINE void *fetch(size_t size)
    {
        return malloc(size);
    }
};

#line 1 "middle.h"
INLINE void restock(size_t size)
{
    last = Shelf::fetch(size);
}
#line 26 "inlined.cc"

__attribute__((noinline)) void open(int days)
{
    for (int day = 0; day < days; day++)
        restock(1);
    last = new short;
    last = new char[4];
    last = realloc(malloc(1), 8);
    last = nullptr;
}

} // namespace shop

extern "C" void *plugin_allocate(size_t size)
{
    shop::open(static_cast<int>(size / 100));
    return nullptr;
}

/* Overwrites the stale pointers on the stack. */
__attribute__((noinline)) static void wipe()
{
    volatile char frame[8192];

    for (volatile char &byte : frame)
        byte = 0;
}

int main(int count, char ** /*arguments*/)
{
    shop::open(count);
    wipe();
}
