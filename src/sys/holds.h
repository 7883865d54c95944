/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The calls by which a build with TC_TIME_HOLDS tells bench/preload/holds.c about its locks,
 * system calls and atomic writes. Other builds have none of them.
 *
 * That build includes this before anything else in every file, so it includes nothing itself.
 */
#ifndef TC_SYS_HOLDS_H
#define TC_SYS_HOLDS_H

#ifndef TC_TIME_HOLDS
#define TC_TIME_HOLDS 0
#endif

/* Weak, so that the library links without them. */
#define TC_HOLDS_HOOK __attribute__((weak, visibility("default")))

/* Taking and dropping a lock are left out of the time for which the thread holds any other.
 * `asking` and `dropping` stop the thread's clock; `taken` and `carry_on` start it again. */
TC_HOLDS_HOOK void tc_holds_asking(void);
TC_HOLDS_HOOK void tc_holds_taken(const void *lock);
TC_HOLDS_HOOK void tc_holds_dropping(const void *lock);
TC_HOLDS_HOOK void tc_holds_carry_on(void);
TC_HOLDS_HOOK void tc_holds_system_call(long number);
TC_HOLDS_HOOK void tc_holds_written(const void *address);

#define tc_holds(call) (TC_TIME_HOLDS ? tc_holds_##call : (void)0)

#if TC_TIME_HOLDS
/* The linker's names for the two ends of this library. */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

/* Only static data can be written by every thread: the rest belongs to a thread, slab or span. */
__attribute__((always_inline)) static inline void *tc_holds_writing(void *address)
{
    if ((const char *)address >= __ehdr_start && (const char *)address < _end)
        tc_holds_written(address);
    return address;
}

/* The built-ins themselves are wrapped, so that no write can be forgotten. */
#define TC_WRITING(p) ((__typeof__(&*(p)))tc_holds_writing(p))
#define __atomic_store_n(p, ...) __atomic_store_n(TC_WRITING(p), __VA_ARGS__)
#define __atomic_add_fetch(p, ...) __atomic_add_fetch(TC_WRITING(p), __VA_ARGS__)
#define __atomic_sub_fetch(p, ...) __atomic_sub_fetch(TC_WRITING(p), __VA_ARGS__)
#define __atomic_exchange_n(p, ...) __atomic_exchange_n(TC_WRITING(p), __VA_ARGS__)
#define __atomic_compare_exchange_n(p, ...) __atomic_compare_exchange_n(TC_WRITING(p), __VA_ARGS__)
#endif

#endif
