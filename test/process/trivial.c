/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* About the least that a program can ask of malloc. Prints its RSS in KiB. */
#include <stdio.h>

#include "support/blocks.h"
#include "support/process.h"

int main(void)
{
    free(filled_block(100, 1));
    printf("RSS ");
    printf("%zu\n", resident_bytes() / KIB);
    return 0;
}
