/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * compat/ exports the functions of jemalloc and gperftools, so that a program written for one of
 * them has a single heap. It keeps no blocks and takes no lock of its own.
 *
 * Each function is weak, so that a program may define it too. They never call each other, nor
 * malloc or new by their exported names: a program's own malloc may be a wrapper of one of them.
 * Only containers.c differs, since the program deletes what that makes.
 */
#ifndef TC_COMPAT_EXPORT_H
#define TC_COMPAT_EXPORT_H

#include "api/names.h"

#define TC_COMPAT TC_EXPORT __attribute__((weak))
#define TC_COMPAT_ENTRY TC_ENTRY __attribute__((weak))
#define TC_UNUSED __attribute__((unused))

/* Follows the release whose interface we offer, in the strings that programs ask for. */
#define TC_VERSION_SUFFIX "-libtcalloc-" PACKAGE_VERSION
#define TC_JEMALLOC_VERSION "5.3.0" TC_VERSION_SUFFIX

/* gperftools.c refers to these, so that a static link takes their files too; see api/startup.h. */
extern TC_HIDDEN const char tc_anchor_extension, tc_anchor_linked_tcmalloc,
    tc_anchor_compat_startup;

#endif
