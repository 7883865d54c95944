/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mappings of the process, or of the subject (sys/subject.h), read without allocating. */
#ifndef TC_SYS_MAPS_H
#define TC_SYS_MAPS_H

#include "base/compiler.h"

struct tc_mapping {
    const char *start, *end;
    bool writable; /* and readable, and not a device's */
    bool shared;
    bool starts_file; /* it is private and readable, and maps a file from its start */
    bool main_stack;
    bool guarded; /* it starts where an inaccessible mapping ends */
};

/* Visits them in address order. Returns false if they cannot be read. */
bool tc_maps_walk(void (*visit)(const struct tc_mapping *mapping, void *context), void *context);

/* Reading such a file's mapping could disturb the device. */
bool tc_path_is_device(const char *path);

/* The bytes of a page, or NULL if it cannot be read. The subject's last until the next call. */
const char *tc_page_view(const char *page);

/* Gets a range that lies within one page, and where its bytes can be read. */
typedef void tc_bytes_visitor(void *context, const char *start, const char *bytes, size_t size);

/* Pages that cannot be read are passed over. */
void tc_bytes_visit(const char *start, const char *end, tc_bytes_visitor *visit, void *context);

#endif
