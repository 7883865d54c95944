/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Comes before every test's source. Tests write past blocks on purpose, and glibc must not stop
 * them first. A -U would not do, as it comes before the builder's CFLAGS.
 */
#undef _FORTIFY_SOURCE
