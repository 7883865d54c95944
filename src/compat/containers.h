/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Filling a C++ program's containers from C. Their memory comes from the program's operator new,
 * since its operator delete will get it back. If that has none, the container stays as it was.
 */
#ifndef TC_COMPAT_CONTAINERS_H
#define TC_COMPAT_CONTAINERS_H

#include "base/compiler.h"

/* A std::vector, in libstdc++ and in libc++. */
struct tc_cxx_vector {
    char *start, *end, *end_of_room;
};

/* Replaces a vector's plain items with so many bytes, which the caller fills. NULL on failure. */
void *tc_cxx_vector_refill(struct tc_cxx_vector *vector, size_t size);

/* For a std::string of either of libstdc++'s ABIs, or of libc++. */
void tc_cxx_string_append(void *string, const char *bytes, size_t length);

/* A copy that the program frees with delete[], or NULL. */
void *tc_cxx_array_copy(const void *bytes, size_t size);

#endif
