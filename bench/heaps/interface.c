/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each library's quickest way to use a heap and drop it. */
#include "heaps/interface.h"

#include "common/util.h"

#include <dlfcn.h>
#include <stdlib.h>

/* jemalloc's flags, as its manual defines them. */
#define MALLOCX_TCACHE_NONE (1U << 8)
#define MALLOCX_ARENA(index) (((index) + 1) << 20)

/* The library's own functions. */
static void *(*create_heap)(void), *(*allocate_in)(void *, size_t), *(*thread_part)(void *);
static void (*reset_heap)(void *), (*destroy_heap)(void *);
static void *(*mallocx)(size_t, int);
static int (*name_to_mib)(const char *, size_t *, size_t *);
static int (*control)(const size_t *, size_t, void *, size_t *, void *, size_t);

static void create_native(heap *made)
{
    void *whole = checked(create_heap());
    *made = (heap){allocate_in, thread_part != NULL ? thread_part(whole) : whole, whole, 0};
}

static void destroy_native(heap *used)
{
    destroy_heap(used->whole);
}

static void reset_native(heap *used)
{
    reset_heap(used->whole);
}

static void replace_native(heap *used)
{
    destroy_native(used);
    create_native(used);
}

/* A name that jemalloc has parsed beforehand. */
typedef struct {
    size_t parts[3], length;
} mib;

static mib arenas_create, arena_reset, arena_destroy;

static bool parse(mib *parsed, const char *name)
{
    parsed->length = LENGTH(parsed->parts);
    return name_to_mib(name, parsed->parts, &parsed->length) == 0;
}

static void call(mib name, unsigned *result)
{
    size_t size = sizeof *result;
    if (control(name.parts, name.length, result, result != NULL ? &size : NULL, NULL, 0) != 0)
        die("mallctlbymib failed");
}

static void *allocate_in_arena(void *flags, size_t size)
{
    return mallocx(size, (int)(uintptr_t)flags);
}

/* A cache would have to be flushed for each request, which costs more than it saves. */
static void create_arena(heap *made)
{
    unsigned arena;
    call(arenas_create, &arena);
    uintptr_t flags = MALLOCX_ARENA(arena) | MALLOCX_TCACHE_NONE;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    *made = (heap){allocate_in_arena, (void *)flags, NULL, arena};
}

static void empty_arena(const heap *used, mib how)
{
    how.parts[1] = used->arena;
    call(how, NULL);
}

static void reset_arena(heap *used)
{
    empty_arena(used, arena_reset);
}

static void destroy_arena(heap *used)
{
    empty_arena(used, arena_destroy);
}

static void *allocate_plainly(void *handle, size_t size)
{
    (void)handle;
    return malloc(size);
}

static void use_malloc(heap *made)
{
    *made = (heap){.allocate = allocate_plainly};
}

static void *library;

#define FIND(function, name) (((function) = (__typeof__(function))dlsym(library, name)) != NULL)

static bool find_tcalloc(void)
{
    return FIND(create_heap, "tcalloc_heap_create") && FIND(allocate_in, "tcalloc_heap_malloc") &&
           FIND(reset_heap, "tcalloc_heap_reset") && FIND(destroy_heap, "tcalloc_heap_destroy");
}

/* Version 3 shares a heap among threads, and is quicker when given one thread's part of it. */
static bool find_mimalloc(void)
{
    return FIND(create_heap, "mi_heap_new") && FIND(destroy_heap, "mi_heap_destroy") &&
           FIND(allocate_in,
                FIND(thread_part, "mi_heap_theap") ? "mi_theap_malloc" : "mi_heap_malloc");
}

static bool find_jemalloc(void)
{
    return FIND(mallocx, "mallocx") && FIND(name_to_mib, "mallctlnametomib") &&
           FIND(control, "mallctlbymib") && parse(&arenas_create, "arenas.create") &&
           parse(&arena_reset, "arena.0.reset") && parse(&arena_destroy, "arena.0.destroy");
}

/* jemalloc comes last, since libtcalloc has its functions too. */
const heap_interface *find_heap_interface(void)
{
    static const heap_interface interfaces[] = {
        {"tcalloc", create_native, reset_native, destroy_native, false},
        {"mimalloc", create_native, replace_native, destroy_native, false},
        {"jemalloc", create_arena, reset_arena, destroy_arena, false},
        {"none", use_malloc, use_malloc, use_malloc, true},
    };
    Dl_info info;
    if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info) == 0 ||
        (library = dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD)) == NULL)
        die("cannot find the library that serves malloc");
    return &interfaces[find_tcalloc() ? 0 : find_mimalloc() ? 1 : find_jemalloc() ? 2 : 3];
}
