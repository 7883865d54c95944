/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's own fills and validators, which it does not export. */
#include "debug/pattern.c" /* NOLINT(bugprone-suspicious-include) */
