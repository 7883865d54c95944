/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding and taking the dynamic linker's locks. */
#include "sys/loader.h"

#include "base/bits.h"
#include "sys/kernel.h"

#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

/* More than the code of any dynamic linker. */
#define LINKER_REACH (256 * TC_KIB)

/* In the order in which dlopen takes them. */
enum { OPEN_LOCK, THREAD_STORAGE_LOCK, LIST_LOCK, LOCKS };

/* Each is NULL if it is unknown. Only glibc 2.35 and later have the second. */
static pthread_mutex_t *locks[LOCKS];
static bool left_half_way;

#if TC_GLIBC

static const struct r_debug *linker_state;

static const ElfW(Dyn) * program_dynamic_section(void)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    const ElfW(Phdr) *table = NULL;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        if (segments[i].p_type == PT_PHDR)
            table = &segments[i];
        else if (segments[i].p_type == PT_DYNAMIC && table)
            return (const ElfW(Dyn) *)((uintptr_t)segments - table->p_vaddr + segments[i].p_vaddr);
    }
    return NULL;
}

/*
 * What the linker shows to debuggers, or NULL. The symbol _r_debug will not do: a program that
 * names it gets a copy, which the linker makes half way through start-up and never updates.
 */
static const struct r_debug *find_linker_state(void)
{
    for (const ElfW(Dyn) *entry = program_dynamic_section(); entry && entry->d_tag; entry++) {
        if (entry->d_tag == DT_DEBUG)
            return (const struct r_debug *)entry->d_un.d_ptr;
    }
    return NULL;
}

/* The kernel gives no base if the linker itself was run as the program. */
static uintptr_t linker_base(void)
{
    uintptr_t base = getauxval(AT_BASE);
    const struct r_debug *state = base ? NULL : find_linker_state();
    return state ? state->r_ldbase : base;
}

static bool is_recursive(const pthread_mutex_t *mutex)
{
    return mutex->__data.__kind == PTHREAD_MUTEX_RECURSIVE && !mutex->__data.__list.__next;
}

/* In memory, the list's lock lies between the other two. This thread holds it now. */
static void search_for_locks(char *start, const char *end)
{
    long self = tc_syscall3(SYS_gettid, 0, 0, 0);
    for (char *at = start; at + LOCKS * sizeof(pthread_mutex_t) <= end; at += sizeof(long)) {
        pthread_mutex_t *row = (pthread_mutex_t *)at;
        if (row[1].__data.__owner == self && is_recursive(&row[1]) && is_recursive(&row[0])) {
            locks[OPEN_LOCK] = &row[0];
            locks[LIST_LOCK] = &row[1];
            locks[THREAD_STORAGE_LOCK] = is_recursive(&row[2]) ? &row[2] : NULL;
            return;
        }
    }
}

static int search_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (module->dlpi_addr != linker_base())
        return 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        char *start = (char *)(module->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            search_for_locks(tc_align_up(start, sizeof(long)), start + segment->p_memsz);
    }
    return 1;
}

void tc_loader_find_locks(void)
{
    linker_state = find_linker_state();
    if (linker_base())
        dl_iterate_phdr(search_module, NULL);
}

static void reset(pthread_mutex_t *lock)
{
    static const pthread_mutex_t unlocked[] = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    memcpy(lock, unlocked, sizeof unlocked);
}

/*
 * glibc frees the other two locks in a child, but not the list's. Its holder was only reading,
 * unless the linker's state says otherwise. A needless store would copy the page.
 */
void tc_loader_after_fork(void)
{
    pthread_mutex_t *list_lock = locks[LIST_LOCK];
    if (linker_state && linker_state->r_state != RT_CONSISTENT)
        left_half_way = true;
    else if (list_lock && list_lock->__data.__lock)
        reset(list_lock);
}

#else

static uintptr_t linker_base(void)
{
    return getauxval(AT_BASE);
}

void tc_loader_find_locks(void)
{
}

void tc_loader_after_fork(void)
{
}

#endif

bool tc_loader_exists(void)
{
    return TC_SHARED || linker_base();
}

bool tc_is_linker_code(uintptr_t address)
{
    return address - linker_base() < LINKER_REACH;
}

static bool is_needed(size_t lock, enum tc_loader_use use)
{
    return locks[lock] && (use == TC_FOR_LOOKUPS || lock == THREAD_STORAGE_LOCK);
}

static void unlock_below(size_t end, enum tc_loader_use use)
{
    while (end--) {
        if (is_needed(end, use))
            pthread_mutex_unlock(locks[end]);
    }
}

/* The clock is read directly, since libraries that fake the time allocate. */
static struct timespec time_after(unsigned ms)
{
    const long billion = 1000000000;
    struct timespec now = {0, 0};
    tc_syscall3(SYS_clock_gettime, CLOCK_REALTIME, (long)&now, 0);
    long ns = now.tv_nsec + (long)ms * 1000000;
    return (struct timespec){now.tv_sec + ns / billion, ns % billion};
}

static bool take(pthread_mutex_t *lock, unsigned patience_ms)
{
    if (pthread_mutex_trylock(lock) == 0)
        return true;
    if (!patience_ms)
        return false;
    struct timespec deadline = time_after(patience_ms);
    return pthread_mutex_timedlock(lock, &deadline) == 0;
}

bool tc_loader_lock(enum tc_loader_use use, unsigned patience_ms)
{
    if (left_half_way && use == TC_FOR_LOOKUPS)
        return false;
    for (size_t lock = 0; lock < LOCKS; lock++) {
        if (is_needed(lock, use) && !take(locks[lock], patience_ms)) {
            unlock_below(lock, use);
            return false;
        }
    }
    return true;
}

void tc_loader_unlock(enum tc_loader_use use)
{
    unlock_below(LOCKS, use);
}
