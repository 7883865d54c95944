/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* New handlers, throwing and catching, in C, by the Itanium C++ ABI. */
#include "api/cxx.h"

#include "api/cxx_runtime.h"
#include "api/exports.h"
#include "api/host.h"
#include "api/slow.h"
#include "sys/abort.h"
#include "trace/permanent.h"

#include <string.h>
#include <unwind.h>

static const struct tc_cxx_runtime LINKED = TC_LINKED_CXX_RUNTIME;
static struct tc_cxx_runtime offered;

/* The first offer with a runtime stands. A plugin's is not taken, since it may be unloaded. */
void tc_offer_cxx_runtime(const struct tc_cxx_runtime *runtime, size_t size)
{
    if (!offered.throw_exception && tc_permanent_at((uintptr_t)runtime->throw_exception))
        memcpy(&offered, runtime, tc_min(size, sizeof offered));
}

/* Defines name(), which gives the address of one of the runtime's parts, or NULL. */
#define DEFINE_LOOKUP(name, symbol)                                                               \
    static void *name(void)                                                                       \
    {                                                                                             \
        return LINKED.name ? LINKED.name : offered.name ? offered.name : tc_first_export(symbol); \
    }

TC_FOR_EACH_CXX_PART(DEFINE_LOOKUP)

typedef void procedure(void);
typedef procedure *handler_getter(void);
typedef void *exception_allocator(size_t size);
typedef void thrower(void *exception, const void *type, void (*destructor)(void *));
typedef void *catcher(struct _Unwind_Exception *exception);

struct class_info {
    const void *methods;
    const char *name;
    const struct class_info *base;
};

/* An object points to the first method of its class's table. */
struct virtual_table {
    ptrdiff_t offset_to_top;
    const struct class_info *type;
    const void *methods[3];
};

/* A program that was linked with release 1.0 exports this, and none of the parts above. */
__attribute__((weak)) procedure linked_throw_bad_alloc __asm__("_ZSt17__throw_bad_allocv");

static void destroy_nothing(void *exception)
{
    (void)exception;
}

static const char *what(const void *exception)
{
    (void)exception;
    return "std::bad_alloc";
}

/* For a program that catches std::exception, or anything, and so was linked without the class. */
static const struct virtual_table *own_bad_alloc_table(void)
{
    static struct class_info type = {.name = "St9bad_alloc"};
    static const struct virtual_table table = {
        .type = &type, .methods = {(void *)destroy_nothing, (void *)destroy_nothing, (void *)what}};
    const struct virtual_table *info_table = derived_info_table();
    const struct class_info *base = exception_info();
    if (!info_table || !base)
        return NULL;
    tc_store(&type.methods, (const void *)info_table->methods);
    tc_store(&type.base, base);
    return &table;
}

/* Returns if there is no runtime to throw with. */
static void throw_bad_alloc(void)
{
    if (linked_throw_bad_alloc)
        linked_throw_bad_alloc();
    exception_allocator *allocate = allocate_exception();
    thrower *throw_it = throw_exception();
    const struct virtual_table *table = bad_alloc_table();
    if (!table)
        table = own_bad_alloc_table();
    if (!allocate || !throw_it || !table)
        return;
    const void **exception = allocate(sizeof *exception);
    *exception = table->methods;
    throw_it(exception, table->type, destroy_nothing);
}

static procedure *new_handler(void)
{
    handler_getter *get = get_new_handler();
    return get ? get() : NULL;
}

void *tc_cxx_retry(size_t size, size_t alignment, enum tc_call call)
{
    for (procedure *handler; tc_is_power_of_two(alignment) && (handler = new_handler());) {
        handler();
        void *block = tc_slow_alloc_aligned(size, alignment, call);
        if (block)
            return block;
    }
    return NULL;
}

__attribute__((noreturn)) static void give_up(size_t size, enum tc_call call)
{
    throw_bad_alloc();
    tc_fatal("%s(): out of memory for %zu bytes, and no C++ runtime to throw std::bad_alloc",
             tc_call_name(call), size);
}

void *tc_cxx_retry_or_throw(size_t size, size_t alignment, enum tc_call call)
{
    void *block = tc_cxx_retry(size, alignment, call);
    if (!block)
        give_up(size, call);
    return block;
}

void *tc_cxx_new_from_host(size_t size, size_t alignment)
{
    void *block;
    while (!(block = tc_host_alloc(size, alignment))) {
        procedure *handler = new_handler();
        if (!handler)
            give_up(size, TC_CALL_NEW);
        handler();
    }
    return block;
}

/*
 * The unwinder asks this what tc_cxx_try's frame does about an exception. It takes any, and leaves
 * the context alone, so the frame carries on as if its call had returned. That also suits every
 * unwinder: a context may be changed only by the one that made it, and ours is a private copy.
 */
__attribute__((used)) _Unwind_Reason_Code tc_cxx_catch_all(int version, _Unwind_Action actions,
                                                           uint64_t language,
                                                           struct _Unwind_Exception *exception,
                                                           struct _Unwind_Context *context)
{
    (void)version, (void)language, (void)context;
    if (actions & _UA_SEARCH_PHASE)
        return _URC_HANDLER_FOUND;
    /* The cancellation of a thread must go on. */
    if (actions & _UA_FORCE_UNWIND)
        return _URC_CONTINUE_UNWIND;
    catcher *begin = begin_catch();
    procedure *end = end_catch();
    if (begin && end) {
        begin(exception);
        end();
    } else if (exception->exception_cleanup) {
        exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
    }
    return _URC_INSTALL_CONTEXT;
}

/*
 * Like setjmp's, its caller may be resumed by a jump, so must keep its frame and trust no
 * register.
 */
static __attribute__((noinline, returns_twice)) void run(void (*action)(void *), void *argument)
{
    action(argument);
}

TC_SLOW void tc_cxx_try(void (*action)(void *), void *argument)
{
    /* 0x1b: a signed 32-bit offset from here. */
    __asm__ volatile(".cfi_personality 0x1b, tc_cxx_catch_all");
    run(action, argument);
    __asm__ volatile("");
}
