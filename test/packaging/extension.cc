// SPDX-License-Identifier: LGPL-2.1-or-later
// A C++ plugin for the host in extension.c. Its blocks pass to and from the runtime and libc.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <memory>
#include <new>
#include <sstream>
#include <string>
#ifdef WITH_TCALLOC
#include <tcalloc.h>
#endif

namespace
{

struct alignas(256) Aligned {
    char bytes[256];
};

// The runtime's own code allocates what the plugin's frees, and the other way round.
size_t trade_with_runtime()
{
    std::ostringstream stream;
    for (int i = 0; i < 1000; i++)
        stream << "some text " << i;
    std::string text = stream.str();
    text += text;
    return text.size();
}

// Where the plugin's malloc is private, this also leaves blocks in its cache.
size_t trade_with_libc()
{
    char *text = strdup("a block that libc has made");
    size_t length = malloc_usable_size(text) > strlen(text) ? strlen(text) : 0;
    char *longer = static_cast<char *>(realloc(text, 100000));
    length += strlen(longer);
    free(longer);
    for (size_t size = 16; size <= 16384; size += 16) {
        void *volatile own = malloc(size);
        free(own);
    }
    return length;
}

bool other_forms_work()
{
    std::unique_ptr<Aligned> one(new Aligned);
    std::unique_ptr<Aligned[]> several(new (std::nothrow) Aligned[3]);
    if (!several || (uintptr_t(one.get()) | uintptr_t(several.get())) % alignof(Aligned))
        return false;
    try {
        volatile size_t too_much = SIZE_MAX / 4;
        operator delete(operator new(too_much));
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

} // namespace

extern "C" void work()
{
#ifdef WITH_TCALLOC
    tcalloc_heap_destroy(tcalloc_heap_create());
#endif
    size_t with_libc = trade_with_libc();
    printf("%zu %zu %d\n", with_libc, trade_with_runtime(), other_forms_work());
}
