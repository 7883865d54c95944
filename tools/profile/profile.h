/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A heap profile with its frames named, or the difference of two. */
#ifndef TC_TOOLS_PROFILE_PROFILE_H
#define TC_TOOLS_PROFILE_PROFILE_H

#include "target.h"

#include <stdio.h>

/* There is one record for each place, whichever profiles name it. */
struct frame {
    const char *function; /* or else its module and offset */
    const char *file;     /* NULL if it is unknown */
    int line;
    const char *module; /* NULL if it is in none */
    size_t number;      /* from 1, in the order of their making */
};

enum figure { LIVE_BLOCKS, LIVE_BYTES, ALL_BLOCKS, ALL_BYTES, FIGURES };

struct sample {
    int64_t figures[FIGURES];
    /* Both lists have the innermost first. An address has a frame for each call that is inlined
     * there. */
    uintptr_t *return_addresses;
    size_t address_count;
    const struct frame **frames;
    size_t depth;
};

struct profile {
    const char *name, *base_name; /* of the files; the second is NULL unless it is a difference */
    struct sample *samples;
    size_t count;
    int64_t totals[FIGURES];
};

/* Reads the samples, and fills `files` with the mapped files. It exits if the text is no profile.
 */
struct profile parse_profile(FILE *text, const char *name, struct target *files);

/* Naming takes time, and most stacks of an old process hold nothing any more. */
void keep_live_samples(struct profile *profile);

/* Names the frames, and joins the samples whose stacks are then the same. */
void name_frames(struct profile *profile, const struct target *files);

/* Both have been named. */
void subtract_profile(struct profile *profile, const struct profile *base);

/* Puts the samples in the order of their functions, from the outermost in. */
void sort_by_functions(struct profile *profile);
/* How many of the outermost functions two samples have in common. */
size_t functions_in_common(const struct sample *a, const struct sample *b);

static inline const struct frame *outer_frame(const struct sample *sample, size_t level)
{
    return sample->frames[sample->depth - 1 - level];
}

#endif
