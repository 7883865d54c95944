/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "profile/api.h"

#include <stdio.h>

/* Prints how many blocks were guarded, which shows in their exact size. */
SCENARIO(count_guarded)
{
    size_t size = parse_number(arguments[0]);
    size_t guarded = 0;

    for (size_t i = parse_number(arguments[1]); i--;) {
        void *block = malloc(size);

        CHECK(opaque(block) != NULL);
        guarded += malloc_usable_size(block) == size;
        if (!arguments[2])
            free(block);
    }
    printf("%zu\n", guarded);
}
