/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report handler of the tests. */
#include "debug/catch.h"

static struct tcalloc_report last;
static size_t count;

static int remember(const struct tcalloc_report *report)
{
    CHECK(strncmp(report->text, "tcalloc: ", 9) == 0);
    if (__atomic_fetch_add(&count, 1, __ATOMIC_SEQ_CST) == 0)
        last = *report;
    return 1;
}

void catch_reports(void)
{
    CHECK(tcalloc_set_report_handler(remember) == NULL);
}

size_t count_caught(void)
{
    return __atomic_exchange_n(&count, 0, __ATOMIC_SEQ_CST);
}

bool caught(enum tcalloc_fault fault, const void *block, size_t size, ptrdiff_t offset)
{
    return count_caught() == 1 && last.fault == fault && last.block == block && last.size == size &&
           last.offset == offset && last.serial > 0;
}
