/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every fault that the library can find, for every kind of block and in every mode. Each has its
 * headline in faults.c, and goes to the one reporter. The callers hold no lock.
 */
#ifndef TC_FAULT_FAULTS_H
#define TC_FAULT_FAULTS_H

#include "heap/block.h"
#include "span/audit.h"
#include "sys/text.h"
#include "tcalloc.h"
#include "trace/event.h"
#include "trace/unwind.h"

/* What a report says of a block. It is a copy, since the block may be reused meanwhile. */
struct tc_history {
    const char *start;
    size_t size;
    enum tc_block_state state;
    enum tc_block_kind kind;
    /* Whether the fault gets stacks and the program's handler, or only one line and an abort. */
    bool detailed;
    size_t serial;
    struct tc_event allocated, freed;
};

#define TC_DUMP_BYTES 32

/* The bytes of a block that have changed when they should not. Offsets are from its start. */
struct tc_changes {
    size_t count;
    ptrdiff_t first, last;
    size_t dumped; /* bytes from `first` */
    uint8_t found[TC_DUMP_BYTES], expected[TC_DUMP_BYTES];
};

struct tc_fault {
    enum tcalloc_fault what;
    const char *address;
    const struct tc_history *block;   /* NULL if the fault is in the heap's own records */
    const struct tc_changes *changes; /* or NULL */
    const char *call;                 /* the function that found it; NULL at exit */
    const struct tc_frame *from;      /* that function's frame, if it is in another library */
    uintptr_t instruction;            /* for a bad access: the one that made it */
    const char *advice;               /* a last line, or NULL */
};

/*
 * Reports a fault under a headline. It returns true if the program's handler asks to carry on.
 * Otherwise it aborts; but after a bad access it returns false, for the signal to end the process.
 */
TC_COLD TC_PRINTF(2) bool tc_fault_report(const struct tc_fault *fault, const char *format, ...);

/* `p` is not the start of a live block; `block` is whatever lies around it. */
TC_COLD void tc_fault_pointer(enum tc_call call, const void *p, const struct tc_history *block);

/* A sized free cannot be right. An alignment of 1 stands for none. */
TC_COLD void tc_fault_size(enum tc_call call, const struct tc_history *block, size_t size,
                           size_t alignment);

TC_COLD void tc_fault_mismatch(enum tc_call call, const struct tc_history *block);

/* The byte at `offset` has been overwritten. `changes` may be NULL, and `call` is NULL at exit. */
TC_COLD void tc_fault_damage(const char *call, const struct tc_history *block, ptrdiff_t offset,
                             const struct tc_changes *changes);

/* The checked memcpy was asked to write `size` bytes at `p`. `from` is the frame of `call`. */
TC_COLD void tc_fault_refused_write(const char *call, const struct tc_frame *from,
                                    const struct tc_history *block, const char *p, size_t size);

enum tc_access { TC_ACCESS_READ, TC_ACCESS_WRITE, TC_ACCESS_UNKNOWN };

/* An instruction touched an inaccessible page. Returns whether the program is to go on. */
TC_COLD bool tc_fault_access(const struct tc_history *block, const char *address,
                             enum tc_access access, uintptr_t instruction);

/* `handle` names no live user heap. */
TC_COLD void tc_fault_heap(const char *call, const void *handle, bool detailed);

/* An audit of the heap has failed. */
TC_COLD void tc_fault_in_heap(struct tc_damage damage);

#endif
