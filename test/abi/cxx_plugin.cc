/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A C++ plugin for a C program, which brings libstdc++ in after libtcalloc has started. */
#include <cstdint>
#include <new>

static volatile std::size_t too_much = PTRDIFF_MAX;
static int handler_calls;

static bool new_throws()
{
    try {
        ::operator delete(::operator new(too_much));
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

static bool nothrow_new_gives_null()
{
    return ::operator new(too_much, std::nothrow) == nullptr;
}

extern "C" bool fails_without_a_handler()
{
    return new_throws() && nothrow_new_gives_null();
}

extern "C" bool fails_with_a_throwing_handler()
{
    std::set_new_handler([] {
        handler_calls++;
        throw std::bad_alloc();
    });
    return new_throws() && nothrow_new_gives_null() && handler_calls == 2;
}
