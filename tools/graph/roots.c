/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the root that each pointer belongs to. */
#include "graph/roots.h"

#include "common.h"
#include "modules.h"
#include "names.h"

#include <search.h>
#include <string.h>

/*
 * A runtime such as Python's keeps small objects in mappings of its own. A global that points so
 * few bytes before a word there is taken to point to that word's object.
 */
#define FOREIGN_OBJECT 48
/* Looking a symbol up is slow. After so many misses in a page, the rest of it has no names. */
#define MOST_MISSES 64

struct naming {
    const struct target *target;
    const struct scan *scan;
    struct root *roots;
    size_t count;
    void *by_name; /* a tree of struct known_root */
    /* The last root that was found, and the places that it covers. */
    size_t last;
    struct range covered;
    uintptr_t missed_page;
    size_t misses;
};

struct known_root {
    struct root root;
    size_t number;
};

static int by_name(const void *a, const void *b)
{
    const struct root *left = a;
    const struct root *right = b;
    return left->start != right->start ? compare(left->start, right->start)
                                       : strcmp(left->name, right->name);
}

/* Takes the name, which was allocated. */
static size_t root_named(struct naming *naming, char *name, enum rank rank, uintptr_t start)
{
    struct known_root *entry = or_exit(malloc(sizeof *entry));
    *entry = (struct known_root){{name, rank, .start = start}, naming->count};
    struct known_root *known =
        *(struct known_root **)or_exit(tsearch(entry, &naming->by_name, by_name));
    if (known == entry) {
        *append(naming->roots, naming->count) = entry->root;
    } else {
        free(entry);
        free(name);
    }
    return known->number;
}

static struct global seek_global(struct naming *naming, struct module *module, uintptr_t place)
{
    if (naming->missed_page != place / TC_PAGE)
        naming->misses = 0;
    naming->missed_page = place / TC_PAGE;
    struct global global =
        naming->misses < MOST_MISSES ? global_at(module, place) : (struct global){0};
    naming->misses += !global.name;
    return global;
}

static char *title_of_data(const struct module *module, struct global global)
{
    const char *file = last_part_of(module->path);
    return global.name ? text_of("the global %s in %s", global.name, file)
                       : text_of("unnamed data of %s", file);
}

static int by_value(const void *a, const void *b)
{
    const struct foreign_pointer *left = a;
    const struct foreign_pointer *right = b;
    return left->value != right->value ? compare(left->value, right->value)
                                       : compare(left->place, right->place);
}

/* The pointer that comes nearest before a place, if that is within an object's length. */
static const struct foreign_pointer *pointer_before(const struct scan *scan, uintptr_t place)
{
    const struct foreign_pointer *near = scan->foreign_pointers;
    for (size_t left = scan->found->foreign_pointers; left > 1; left -= left / 2)
        near += near[left / 2].value <= place ? left / 2 : 0;
    return scan->found->foreign_pointers && place - near->value < FOREIGN_OBJECT ? near : NULL;
}

static size_t root_in_mapping(struct naming *naming, uintptr_t place)
{
    const struct target *target = naming->target;
    const struct foreign_pointer *near = pointer_before(naming->scan, place);
    struct module *module = near ? module_at(target, near->place) : NULL;
    if (module) {
        const char *holder = title_of_data(module, global_at(module, near->place));
        return root_named(naming,
                          text_of("the object at 0x%zx, which %s points to", near->value, holder),
                          RANK_GLOBAL, near->value);
    }
    const struct segment *segment = segment_at(target, place);
    const struct mapped_file *file = file_at(target, place);
    const char *path = file ? file->path : segment ? segment->shared_name : NULL;
    uintptr_t start = segment ? segment->range.start : place - place % TC_PAGE;
    return root_named(naming,
                      path ? text_of("the mapping of %s at 0x%zx", path, start)
                           : text_of("the anonymous mapping at 0x%zx", start),
                      RANK_MAPPING, start);
}

static size_t root_of(struct naming *naming, struct root_pointer pointer)
{
    if (pointer.thread == EXPECTED_LEAK)
        return root_named(naming, text_of("the expected leaks"), RANK_MAPPING, 0);
    if (pointer.thread == IN_EPOLL)
        return root_named(naming, text_of("the events that epoll keeps"), RANK_MAPPING, 0);
    if (pointer.thread != IN_NO_THREAD)
        return root_named(naming, text_of("the stack of thread %d", pointer.thread), RANK_THREAD,
                          0);
    if (range_holds(naming->covered, pointer.place))
        return naming->last;
    struct module *module = module_at(naming->target, pointer.place);
    if (!module)
        return root_in_mapping(naming, pointer.place);
    struct global global = seek_global(naming, module, pointer.place);
    naming->covered = global.range;
    return naming->last = root_named(naming, title_of_data(module, global), RANK_GLOBAL,
                                     global.name ? global.range.start : module->bias);
}

static int by_place(const void *a, const void *b)
{
    return compare(((const struct root_pointer *)a)->place,
                   ((const struct root_pointer *)b)->place);
}

static int by_rank(const void *a, const void *b)
{
    const struct root *left = a;
    const struct root *right = b;
    return left->rank != right->rank ? compare(left->rank, right->rank)
                                     : compare(left->first, right->first);
}

/* From here on, a pointer's `thread` is the number of its root. */
static int by_root(const void *a, const void *b)
{
    const struct root_pointer *left = a;
    const struct root_pointer *right = b;
    return left->thread != right->thread ? compare((size_t)left->thread, (size_t)right->thread)
                                         : by_place(a, b);
}

struct root *named_roots(const struct target *target, struct scan *scan, size_t *count)
{
    struct naming naming = {target, .scan = scan};
    struct root_pointer *pointers = scan->root_pointers;
    size_t pointer_count = scan->found->root_pointers;
    qsort(scan->foreign_pointers, scan->found->foreign_pointers, sizeof *scan->foreign_pointers,
          by_value);
    qsort(pointers, pointer_count, sizeof *pointers, by_place);
    for (size_t i = 0; i < pointer_count; i++)
        pointers[i].thread = (int32_t)root_of(&naming, pointers[i]);
    qsort(pointers, pointer_count, sizeof *pointers, by_root);
    *count = naming.count;
    append(naming.roots, naming.count);
    append(naming.roots, naming.count);
    for (size_t i = pointer_count; i--;) {
        naming.roots[pointers[i].thread].first = i;
        naming.roots[pointers[i].thread].count++;
    }
    qsort(naming.roots, *count, sizeof *naming.roots, by_rank);
    tdestroy(naming.by_name, free);
    return naming.roots;
}

struct root *plain_roots(struct scan *scan, size_t *count)
{
    struct root_pointer *pointers = scan->root_pointers;
    size_t others = 0;
    for (size_t i = 0; i < scan->found->root_pointers; i++) {
        struct root_pointer pointer = pointers[i];
        if (pointer.thread <= IN_NO_THREAD) {
            pointers[i] = pointers[others];
            pointers[others++] = pointer;
        }
    }
    *count = 2;
    struct root *roots = new_array(*count + 2, sizeof *roots);
    roots[0] = (struct root){.rank = RANK_GLOBAL, .count = others};
    roots[1] = (struct root){
        .rank = RANK_THREAD, .first = others, .count = scan->found->root_pointers - others};
    return roots;
}
