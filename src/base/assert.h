/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Assertions on the allocator's own logic. They always compile, and run in test builds. */
#ifndef TC_BASE_ASSERT_H
#define TC_BASE_ASSERT_H

#include "base/compiler.h"

TC_COLD TC_NORETURN void tc_assert_failed(const char *file, int line, const char *condition);

#define tc_assert(condition)                                  \
    do {                                                      \
        if (TC_TESTING && !(condition))                       \
            tc_assert_failed(__FILE__, __LINE__, #condition); \
    } while (0)

#endif
