/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Naming a profile's frames, and summing its samples. */
#include "profile/profile.h"

#include "common.h"
#include "names.h"

#include "sample/lines.h"

#include <search.h>
#include <string.h>

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* Not by address or path, so that the profiles of two runs can be compared. */
static int by_place(const void *a, const void *b)
{
    const struct frame *left = a;
    const struct frame *right = b;
    int order = strcmp(left->function, right->function);
    order = order ? order : compare_texts(left->file, right->file);
    order = order ? order : compare((size_t)left->line, (size_t)right->line);
    return order ? order : compare_texts(left->module, right->module);
}

static const char *function_of(struct tc_symbol symbol)
{
    if (symbol.function)
        return symbol.function;
    if (symbol.module)
        return text_of("%s+0x%zx", last_part_of(symbol.module), symbol.offset);
    return symbol.offset == TC_OTHER_STACKS ? "(stacks that are no longer kept)"
           : symbol.offset == TC_NO_STACK   ? "(no stack)"
                                            : text_of("0x%zx", symbol.offset);
}

static const struct frame *frame_for(struct tc_symbol symbol)
{
    static void *known;
    static size_t count;
    struct frame *frame = or_exit(malloc(sizeof *frame));
    *frame = (struct frame){function_of(symbol), symbol.file, symbol.file ? symbol.line : 0,
                            symbol.module ? last_part_of(symbol.module) : NULL, count + 1};
    struct frame *found = *(struct frame **)or_exit(tsearch(frame, &known, by_place));
    if (found == frame)
        count++;
    else
        free(frame);
    return found;
}

static int by_frames(const void *a, const void *b)
{
    const struct sample *left = a;
    const struct sample *right = b;
    for (size_t i = 0; i < left->depth && i < right->depth; i++) {
        if (left->frames[i] != right->frames[i])
            return compare(left->frames[i]->number, right->frames[i]->number);
    }
    return compare(left->depth, right->depth);
}

static void join_samples(struct profile *profile)
{
    struct sample *samples = profile->samples;
    size_t count = 0;
    if (profile->count)
        qsort(samples, profile->count, sizeof *samples, by_frames);
    for (size_t i = 0; i < profile->count; i++) {
        if (!count || by_frames(&samples[count - 1], &samples[i]) != 0) {
            samples[count++] = samples[i];
            continue;
        }
        for (size_t figure = 0; figure < FIGURES; figure++)
            samples[count - 1].figures[figure] += samples[i].figures[figure];
    }
    profile->count = count;
}

void keep_live_samples(struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->count; i++) {
        if (profile->samples[i].figures[LIVE_BYTES])
            profile->samples[kept++] = profile->samples[i];
    }
    profile->count = kept;
}

struct site {
    uintptr_t return_address;
    const struct frame **frames; /* the innermost first */
    size_t depth;
};

static int by_address(const void *a, const void *b)
{
    return compare(((const struct site *)a)->return_address,
                   ((const struct site *)b)->return_address);
}

static void name_site(struct site *site, const struct target *files)
{
    struct calls calls = calls_at(files, site->return_address);
    site->frames = new_array(calls.count, sizeof(const struct frame *));
    while (calls.count)
        site->frames[site->depth++] = frame_for(calls.list[--calls.count]);
    free(calls.list);
}

static void name_sample(struct sample *sample, const struct site *sites, size_t count)
{
    for (size_t i = 0; i < sample->address_count; i++) {
        const struct site *site =
            bsearch(&(struct site){.return_address = sample->return_addresses[i]}, sites, count,
                    sizeof *sites, by_address);
        for (size_t level = 0; level < site->depth; level++)
            /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
            *append(sample->frames, sample->depth) = site->frames[level];
    }
}

/* In order of address, so that each is looked up once, and each module is opened once. */
void name_frames(struct profile *profile, const struct target *files)
{
    struct site *sites = NULL;
    size_t count = 0;
    size_t distinct = 0;
    for (size_t i = 0; i < profile->count; i++) {
        for (size_t level = 0; level < profile->samples[i].address_count; level++)
            append(sites, count)->return_address = profile->samples[i].return_addresses[level];
    }
    if (!count)
        return;
    qsort(sites, count, sizeof *sites, by_address);
    for (size_t i = 0; i < count; i++) {
        if (distinct && by_address(&sites[distinct - 1], &sites[i]) == 0)
            continue;
        sites[distinct] = sites[i];
        name_site(&sites[distinct++], files);
    }
    for (size_t i = 0; i < profile->count; i++)
        name_sample(&profile->samples[i], sites, distinct);
    free(sites);
    join_samples(profile);
}

void subtract_profile(struct profile *profile, const struct profile *base)
{
    struct sample *samples = new_array(profile->count + base->count, sizeof *samples);
    for (size_t i = 0; i < profile->count; i++)
        samples[i] = profile->samples[i];
    for (size_t i = 0; i < base->count; i++) {
        struct sample *negated = &samples[profile->count + i];
        *negated = base->samples[i];
        for (size_t figure = 0; figure < FIGURES; figure++)
            negated->figures[figure] = -negated->figures[figure];
    }
    for (size_t figure = 0; figure < FIGURES; figure++)
        profile->totals[figure] -= base->totals[figure];
    free(profile->samples);
    profile->samples = samples;
    profile->count += base->count;
    profile->base_name = base->name;
    join_samples(profile);
}

size_t functions_in_common(const struct sample *a, const struct sample *b)
{
    size_t level = 0;
    while (level < a->depth && level < b->depth &&
           strcmp(outer_frame(a, level)->function, outer_frame(b, level)->function) == 0)
        level++;
    return level;
}

static int by_functions(const void *a, const void *b)
{
    const struct sample *left = a;
    const struct sample *right = b;
    size_t level = functions_in_common(left, right);
    if (level == left->depth || level == right->depth)
        return compare(left->depth, right->depth);
    return strcmp(outer_frame(left, level)->function, outer_frame(right, level)->function);
}

void sort_by_functions(struct profile *profile)
{
    if (profile->count)
        qsort(profile->samples, profile->count, sizeof *profile->samples, by_functions);
}
