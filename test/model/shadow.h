/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The shadow model: what the program knows of each live block. Every call goes through here and
 * is checked for alignment, contents, and overlap with any other live block.
 */
#ifndef TEST_MODEL_SHADOW_H
#define TEST_MODEL_SHADOW_H

#include <stddef.h>
#include <stdint.h>

/* The caller keeps two threads from using one record at once. */
struct shadow {
    char *block;      /* NULL when the record is empty */
    size_t size;      /* as asked for */
    size_t usable;    /* all of it is stamped */
    size_t alignment; /* 0 unless a sized free needs it; SIZE_MAX if none is allowed */
    uint64_t tag;
};

void shadow_allocate(struct shadow *record, size_t size, uint64_t *random);
void shadow_resize(struct shadow *record, size_t size, uint64_t *random);
void shadow_free(struct shadow *record, uint64_t *random);

#endif
