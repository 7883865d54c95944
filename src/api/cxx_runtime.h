/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The parts of the C++ runtime that the operators use, as the linker finds them for the file that
 * includes this. A weak reference also makes it export them from a program that has the runtime
 * linked in. Each stays null if the runtime lacks it, or arrives later by dlopen.
 *
 * libtcalloc-keep.a hands such a table to the shared library, so members are only ever added.
 */
#ifndef TC_API_CXX_RUNTIME_H
#define TC_API_CXX_RUNTIME_H

#include "base/compiler.h"

#define TC_FOR_EACH_CXX_PART(DO)                       \
    DO(get_new_handler, "_ZSt15get_new_handlerv")      \
    DO(allocate_exception, "__cxa_allocate_exception") \
    DO(throw_exception, "__cxa_throw")                 \
    DO(begin_catch, "__cxa_begin_catch")               \
    DO(end_catch, "__cxa_end_catch")                   \
    DO(exception_info, "_ZTISt9exception")             \
    DO(bad_alloc_table, "_ZTVSt9bad_alloc")            \
    DO(derived_info_table, "_ZTVN10__cxxabiv120__si_class_type_infoE")

#define TC_DECLARE_PART(name, symbol) \
    extern __attribute__((weak)) char linked_##name __asm__(symbol);
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that is declared */
#define TC_PART_MEMBER(name, symbol) void *name;
#define TC_PART_ADDRESS(name, symbol) &linked_##name,

TC_FOR_EACH_CXX_PART(TC_DECLARE_PART)

struct tc_cxx_runtime {
    TC_FOR_EACH_CXX_PART(TC_PART_MEMBER)
};

#define TC_LINKED_CXX_RUNTIME                 \
    {                                         \
        TC_FOR_EACH_CXX_PART(TC_PART_ADDRESS) \
    }

/* For a program that hides its runtime's symbols, by --exclude-libs or a version script. */
TC_EXPORT void tc_offer_cxx_runtime(const struct tc_cxx_runtime *runtime, size_t size);

#endif
