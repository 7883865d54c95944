/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The image: in the reader (reader.h), a copy of the target's memory at the target's own addresses.
 * Each part comes in when it is first touched, and the oldest parts make way for it. The library's
 * variables get the target's values, so its code runs on the image as it is.
 */
#ifndef TC_TOOLS_IMAGE_H
#define TC_TOOLS_IMAGE_H

#include "target.h"

#include "heap/block.h"

/* The reader's exit status. */
enum outcome {
    READ_WHOLE,
    READ_DAMAGED,
    READ_COLLIDED,
    READ_NO_MEMORY,
    READ_OTHER_LAYOUT,
    READ_NOT_STOPPED
};

/* From now on, a fault that is not for a part of the image exits with READ_DAMAGED. */
void image_open(const struct target *target);

/* The library's shown variables as the target has them, as many as its root says. */
const struct tc_shown *image_variables(void);

/* Zero if the block is too short for one. */
uintptr_t first_word_of(const struct tc_block *block);

/* The bytes that have come in so far, counting those that came more than once. */
size_t image_traffic(void);

#endif
