/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Takes the address of the operator NAME, of type TYPE, and then uses every form. Built without
 * -fPIE, the program gives that operator a stub of its own as its address, in every module.
 */
#include <new>

using std::align_val_t;
using std::size_t;

#ifndef NAME
#define NAME delete
#define TYPE void(void *)
#endif

#define USE(brackets)                                                                    \
    ::operator delete brackets(::operator new brackets(40));                             \
    ::operator delete brackets(::operator new brackets(40), 40);                         \
    ::operator delete brackets(::operator new brackets(40, std::nothrow), std::nothrow); \
    ::operator delete brackets(::operator new brackets(40, line), line);                 \
    ::operator delete brackets(::operator new brackets(40, line), 40, line);             \
    ::operator delete brackets(::operator new brackets(40, line, std::nothrow), line, std::nothrow)

/* With an argument, it ends with a real mismatch. */
int main(int count, char **) // NOLINT(bugprone-exception-escape): an escape fails the test
{
    constexpr align_val_t line{64};
    using function = TYPE;
    [[maybe_unused]] function *volatile address = &::operator NAME;

    USE();
    USE([]);
    void *(*volatile allocate)() = [] { return ::operator new[](40); };
    if (count > 1)
        ::operator delete(allocate(), 40);
    return 0;
}
