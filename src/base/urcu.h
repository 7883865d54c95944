/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* liburcu's lists, which are inline, so that the library does not link against it. */
#ifndef TC_BASE_URCU_H
#define TC_BASE_URCU_H

#include "base/compiler.h"

#include <urcu/hlist.h>
#include <urcu/list.h>

#endif
