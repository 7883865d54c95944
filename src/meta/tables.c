/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The large static tables. */
#include "meta/tables.h"

#include "base/shown.h"
#include "meta/slabmap.h"
#include "sys/memory.h"

struct tc_tables tc_tables;
struct tc_slab_map tc_slab_map TC_LINE_ALIGNED = {tc_tables.first_slab_map,
                                                  TC_SLAB_MAP_MASK(TC_FIRST_SLAB_MAP_ENTRIES)};
TC_SHOW(tc_tables);
TC_SHOW(tc_slab_map);

void tc_tables_init(void)
{
    char *start = tc_align_up((char *)&tc_tables, tc_page_size);
    char *end = tc_align_down((char *)(&tc_tables + 1), tc_page_size);
    tc_memory_allow_huge_pages(start, (size_t)(end - start), false);
}
