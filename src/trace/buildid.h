/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The build ID, which tells two builds of one program or library apart. */
#ifndef TC_TRACE_BUILDID_H
#define TC_TRACE_BUILDID_H

#include "base/compiler.h"

#define TC_BUILD_ID_MOST 32
/* Linkers put it within so many bytes of a file's start, and core files keep those. */
#define TC_FILE_HEAD ((size_t)4096)

struct tc_build_id {
    size_t offset; /* in the file */
    size_t size;   /* zero if there is none */
    uint8_t bytes[TC_BUILD_ID_MOST];
};

/* From the first TC_FILE_HEAD bytes of any file, which are aligned for a word. */
struct tc_build_id tc_build_id_in(const char *head);

#endif
