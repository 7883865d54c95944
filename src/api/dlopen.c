/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * dlopen and dlmopen, which only watch for RTLD_DEEPBIND. libc's look at their return address, for
 * the caller's RUNPATH, $ORIGIN and namespace. So ours end in a jump, which C cannot promise.
 */
#include "api/deepbind.h"
#include "api/exports.h"
#include "base/atomic.h"

#include <dlfcn.h>

const char tc_anchor_dlopen;

/* musl has no such flag. A static program can reach libc's own functions only from glibc 2.34. */
#if TC_GLIBC && !TC_PREFIXED && (TC_SHARED || __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234)

#include "sys/loader.h"

#if TC_SHARED
#define STATIC_FORM(function) NULL
#else
#define STATIC_FORM(function) ((void *)(function))

/* Hidden, so that only a static link finds them. The last argument is the caller, or none. */
#define IN_STATIC_LIBC(symbol) __asm__(symbol) __attribute__((weak, visibility("hidden")))
void *libc_dlopen(const char *file, int flags, void *caller) IN_STATIC_LIBC("__dlopen");
void *libc_dlmopen(Lmid_t space, const char *file, int flags, void *caller)
    IN_STATIC_LIBC("__dlmopen");

static void *static_dlopen(const char *file, int flags)
{
    return libc_dlopen(file, flags, NULL);
}

static void *static_dlmopen(Lmid_t space, const char *file, int flags)
{
    return libc_dlmopen(space, file, flags, NULL);
}
#endif

static void *next_dlopen, *next_dlmopen;

/* At start-up, since the search takes a lock that dlopen itself does not always need. */
__attribute__((constructor(101))) static void find_next_functions(void)
{
    bool is_static = !tc_loader_exists();
    tc_store(&next_dlopen, is_static ? STATIC_FORM(static_dlopen) : tc_next_export("dlopen"));
    tc_store(&next_dlmopen, is_static ? STATIC_FORM(static_dlmopen) : tc_next_export("dlmopen"));
}

static void *prepare_call(void **next, int flags)
{
    if (flags & RTLD_DEEPBIND && tc_loader_exists())
        tc_deepbind_prepare();
    if (!tc_load(next)) /* another library's constructor has come before ours */
        find_next_functions();
    return tc_load(next);
}

/* These take the program's arguments, and return the function to jump to. */
__attribute__((used)) void *tc_before_dlopen(const char *file, int flags)
{
    (void)file;
    return prepare_call(&next_dlopen, flags);
}

/* Another namespace has a libc of its own, and so a heap of its own, on glibc's malloc too. */
__attribute__((used)) void *tc_before_dlmopen(Lmid_t space, const char *file, int flags)
{
    (void)file;
    return prepare_call(&next_dlmopen, space == LM_ID_BASE ? flags : 0);
}

#if defined(__x86_64__)
#define CALL_AND_JUMP(before)                                                    \
    "endbr64\nsub $24, %rsp\n.cfi_adjust_cfa_offset 24\n"                        \
    "mov %rdi, (%rsp)\nmov %rsi, 8(%rsp)\nmov %rdx, 16(%rsp)\ncall " before "\n" \
    "mov (%rsp), %rdi\nmov 8(%rsp), %rsi\nmov 16(%rsp), %rdx\n"                  \
    "add $24, %rsp\n.cfi_adjust_cfa_offset -24\njmp *%rax\n"
#else
/* The hint is "bti c". A jump through x16 may land on such a mark, as a call may. */
#define CALL_AND_JUMP(before)                                                 \
    "hint 34\nstp x0, x1, [sp, -32]!\n.cfi_adjust_cfa_offset 32\n"            \
    "stp x2, x30, [sp, 16]\n.cfi_offset 30, -8\nbl " before "\nmov x16, x0\n" \
    "ldp x2, x30, [sp, 16]\n.cfi_restore 30\n"                                \
    "ldp x0, x1, [sp], 32\n.cfi_adjust_cfa_offset -32\nbr x16\n"
#endif

/* Weak, so that a program which links the archive may have its own. */
#define WATCH(name)                                                                               \
    __asm__(".pushsection .text\n.p2align 4\n.weak " #name "\n.type " #name ", %function\n" #name \
            ":\n.cfi_startproc\n" CALL_AND_JUMP("tc_before_" #name) ".cfi_endproc\n"              \
                                                                    ".size " #name ", . - " #name \
                                                                    "\n.popsection\n")

WATCH(dlopen);
WATCH(dlmopen);

#endif
