/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program that names one operator, and not malloc. */
#include <cstring>
#include <new>

#ifndef CALL
#define CALL new (1)
#endif

int main()
{
    (void)::operator CALL;
    return strdup("libc allocates this") == nullptr; // NOLINT(clang-analyzer-*): kept to the end
}
