/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the C++ runtime. */
#include "api/cxx.h"

#include "api/slow.h"
#include "sys/log.h"

#include <dlfcn.h>

#define GET_NEW_HANDLER "_ZSt15get_new_handlerv"
#define THROW_BAD_ALLOC "_ZSt17__throw_bad_allocv"

typedef void procedure(void);
typedef procedure *handler_getter(void);

/* These stay null if the runtime arrives later, by dlopen. */
__attribute__((weak)) handler_getter linked_get_new_handler __asm__(GET_NEW_HANDLER);
__attribute__((weak)) procedure linked_throw_bad_alloc __asm__(THROW_BAD_ALLOC);

void *tc_cxx_runtime_function(const char *name)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++.so.1"};
    void *function = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; !function && i < TC_COUNT_OF(runtimes); i++) {
        /* The handle is kept, so that the function stays loaded. */
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
        function = runtime ? dlsym(runtime, name) : NULL;
    }
    return function;
}

static procedure *new_handler(void)
{
    handler_getter *get = linked_get_new_handler
                              ? linked_get_new_handler
                              : (handler_getter *)tc_cxx_runtime_function(GET_NEW_HANDLER);
    return get ? get() : NULL;
}

bool tc_cxx_has_new_handler(void)
{
    return new_handler() != NULL;
}

void *tc_cxx_retry_or_throw(size_t size, size_t alignment, enum tc_call call)
{
    for (procedure *handler; tc_is_power_of_two(alignment) && (handler = new_handler());) {
        handler();
        void *block = tc_slow_alloc_aligned(size, alignment, call);
        if (block)
            return block;
    }
    procedure *throw_bad_alloc = linked_throw_bad_alloc
                                     ? linked_throw_bad_alloc
                                     : (procedure *)tc_cxx_runtime_function(THROW_BAD_ALLOC);
    if (throw_bad_alloc)
        throw_bad_alloc();
    tc_fatal("%s(): out of memory for %zu bytes, and no C++ runtime to throw std::bad_alloc",
             tc_call_name(call), size);
}
