/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffers that realloc grows in small steps. Arguments: BUFFERS STEP FINAL_SIZE. */
#include <sys/prctl.h>

#include "support/scenario.h"

/* Growing by an eighth at a time copies about nine times the final size. */
enum { MAX_BUFFERS = 4, COPY_FACTOR = 16 };

/* With several buffers, each is in the way of another. */
SCENARIO(grows_in_steps)
{
    size_t count = parse_number(arguments[0]);
    size_t step = parse_number(arguments[1]);
    size_t final = parse_number(arguments[2]);
    char *buffers[MAX_BUFFERS] = {0};
    size_t budget = COPY_FACTOR * count * final;
    size_t faults = page_faults();
    size_t copied = 0;

    CHECK(count <= MAX_BUFFERS && final % step == 0);
    /* A copy into huge pages would take too few faults to show. Emulators have none, and refuse. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    for (size_t size = 0; size < final; size += step) {
        for (size_t i = 0; i < count; i++) {
            char *grown = realloc(opaque(buffers[i]), size + step);

            CHECK(grown != NULL);
            /* A huge block moves by remapping; a copy of one would show as page faults. */
            if (grown != buffers[i] && size <= MEDIUM_MAX)
                copied += size;
            CHECK_AT_MOST(copied, budget);
            memset(grown + size, (int)i + 1, step);
            buffers[i] = grown;
        }
    }
    CHECK_AT_MOST((page_faults() - faults) * page_size(), budget);
    for (size_t i = 0; i < count; i++)
        CHECK(is_filled(buffers[i], final, (int)i + 1));
}
