/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Its first exception has the unwinder sort a JIT's table, and allocate under its own lock. */
#include <cstdlib>
#include <tcalloc.h>

extern "C" void __register_frame(void *table);

int main(int /*count*/, char **arguments)
{
    /* A common entry with no instructions, an entry for 16 bytes of code, and the end mark. */
    static const unsigned table[] = {12, 0, 0x78010001, 16, 20, 20, 4096, 0, 16, 0, 0};

    if (tcalloc_set_option(arguments[1]) != 0)
        return 1;
    __register_frame(const_cast<unsigned *>(table));
    try {
        throw 1;
    } catch (int) {
        return 0;
    }
}
