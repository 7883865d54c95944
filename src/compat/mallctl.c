/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finding a control by its name or its MIB, and passing values to and from it.
 *
 * A MIB has a number for each component of a name. An index is itself. A word is the first
 * control whose name is the same up to there, so the last number of a whole MIB is its control.
 */
#include "api/startup.h"
#include "compat/arenas.h"
#include "compat/controls.h"
#include "compat/export.h"
#include "sys/words.h"

#include <errno.h>
#include <string.h>

#define MOST_COMPONENTS 6

const char tc_anchor_mallctl;

static bool is_mark(char c)
{
    return c == TC_ARENA_MARK || c == TC_CLASS_MARK;
}

/* The limit itself is the older way to name all arenas. */
static bool index_is_valid(char mark, size_t index)
{
    if (mark == TC_CLASS_MARK)
        return index < TC_CLASSES;
    return index <= tc_indices_limit() || index == TC_ALL_INDICES;
}

/* Whether the control's name has the same first `length` characters, and then ends a component. */
static bool shares_path(size_t control, const char *name, size_t length)
{
    const char *other = tc_controls[control].name;
    return strncmp(other, name, length) == 0 && (!other[length] || other[length] == '.');
}

/* The first control whose component after these characters of `path` matches the word. */
static bool find_component(const char *path, size_t length, struct tc_word word, size_t *control,
                           size_t *number)
{
    for (; *control < tc_control_count; ++*control) {
        const char *name = tc_controls[*control].name;
        if (strncmp(name, path, length) != 0)
            continue;
        const char *component = name + length;
        if (is_mark(*component))
            return strspn(word.start, "0123456789") == word.length &&
                   tc_word_to_number(word, number) && index_is_valid(*component, *number);
        if (strcspn(component, ".") == word.length && !memcmp(component, word.start, word.length)) {
            *number = *control;
            return true;
        }
    }
    return false;
}

/* Returns the number of components, or zero if the name is not in the tree. */
static size_t translate(const char *name, size_t mib[MOST_COMPONENTS])
{
    size_t control = 0;
    size_t length = 0; /* of the control's name, that has been matched */
    for (size_t depth = 0; name && depth < MOST_COMPONENTS; depth++) {
        struct tc_word word = {name, strcspn(name, ".")};
        if (!find_component(tc_controls[control].name, length, word, &control, &mib[depth]))
            break;
        if (!name[word.length])
            return depth + 1;
        length += strcspn(tc_controls[control].name + length, ".");
        if (!tc_controls[control].name[length++])
            break;
        name += word.length + 1;
    }
    return 0;
}

/* The control that a whole MIB names, or NULL. Notes its indices in the query. */
static const struct tc_control *follow(const size_t *mib, size_t count, struct tc_query *query)
{
    if (!mib || !count || count > MOST_COMPONENTS || mib[count - 1] >= tc_control_count)
        return NULL;
    const struct tc_control *control = &tc_controls[mib[count - 1]];
    const char *name = control->name;
    for (size_t depth = 0, at = 0;; depth++, at++) {
        char first = name[at];
        size_t number = mib[depth];
        at += strcspn(name + at, ".");
        if (is_mark(first) ? !index_is_valid(first, number)
                           : number >= tc_control_count || !shares_path(number, name, at))
            return NULL;
        if (is_mark(first))
            *(first == TC_ARENA_MARK ? &query->arena : &query->cls) = number;
        if (!name[at] || depth + 1 == count)
            return !name[at] && depth + 1 == count ? control : NULL;
    }
}

static int run(const struct tc_control *control, struct tc_query *query)
{
    int saved_errno = errno;
    query->out = query->detail = control->detail;
    int error = control->run ? control->run(query) : 0;
    errno = saved_errno;
    return error;
}

static int by_mib(const size_t *mib, size_t count, void *old, size_t *old_size, const void *new,
                  size_t new_size)
{
    struct tc_query query = {0};
    const struct tc_control *control = follow(mib, count, &query);
    if (!control)
        return ENOENT;
    if ((!control->in_size && (new || new_size)) || (!control->out_size && (old || old_size)))
        return EPERM;
    if (new &&new_size != control->in_size)
        return EINVAL;
    bool reads = old && old_size;
    bool fits = reads ? *old_size == control->out_size : !control->creates;
    if (!fits && control->creates) {
        if (old_size)
            *old_size = 0;
        return EINVAL;
    }
    /* With the wrong room for the value, it is read as far as it goes, and nothing is written. */
    query.writes = new &&fits;
    if (new)
        memcpy(&query.in, new, new_size);
    int error = run(control, &query);
    if (!error && reads) {
        *old_size = tc_min(*old_size, control->out_size);
        memcpy(old, &query.out, *old_size);
    }
    return error || fits ? error : EINVAL;
}

TC_COMPAT int TC_NAME(mallctl)(const char *name, void *old, size_t *old_size, void *new,
                               size_t new_size)
{
    size_t mib[MOST_COMPONENTS];
    tc_start();
    size_t count = translate(name, mib);
    return by_mib(mib, count, old, old_size, new, new_size);
}

TC_COMPAT int TC_NAME(mallctlnametomib)(const char *name, size_t *mib, size_t *room)
{
    size_t whole[MOST_COMPONENTS];
    tc_start();
    size_t count = translate(name, whole);
    if (!count)
        return ENOENT;
    if (!mib || !room)
        return EINVAL;
    *room = tc_min(*room, count);
    memcpy(mib, whole, *room * sizeof *mib);
    return 0;
}

TC_COMPAT int TC_NAME(mallctlbymib)(const size_t *mib, size_t count, void *old, size_t *old_size,
                                    void *new, size_t new_size)
{
    tc_start();
    return by_mib(mib, count, old, old_size, new, new_size);
}
