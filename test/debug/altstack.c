/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads that have a stack for signals, and no room for a signal on the stack that they run on. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "debug/catch.h"

#if defined(__x86_64__)

#define ALTERNATE_SIZE (64 * KIB)
#define SMALL_SIZE 512

static volatile int sleepers;

/* Moves the three blocks' only pointers to a register, the stack and the red zone, and sleeps. */
static void sleep_holding(void **blocks, void *stack)
{
    __asm__ volatile("test %1, %1; cmovnz %1, %%rsp; sub $128, %%rsp;"
                     "xor %%r12d, %%r12d; xchg %%r12, (%0);"
                     "xor %%eax, %%eax; xchg %%rax, 8(%0); push %%rax;"
                     "xor %%eax, %%eax; xchg %%rax, 16(%0); mov %%rax, -128(%%rsp);"
                     "xor %%eax, %%eax; lock incl (%2);"
                     "1: mov %3, %%eax; syscall; jmp 1b"
                     :
                     : "r"(blocks), "r"(stack), "r"(&sleepers), "i"(SYS_pause)
                     : "rax", "rcx", "r11", "r12", "memory", "cc");
}

static void *sleep_with_alternate_stack(void *argument)
{
    void **blocks = argument;
    stack_t alternate = {.ss_sp = malloc(ALTERNATE_SIZE), .ss_size = ALTERNATE_SIZE};

    CHECK(sigaltstack(&alternate, NULL) == 0);
    explicit_bzero(&alternate, sizeof alternate);
    sleep_holding(blocks, blocks[3]);
    return NULL;
}

/* A thread of its own makes the blocks, so that no copy of their addresses stays in use. */
static void *make_blocks(void *blocks)
{
    for (size_t i = 0; i < 3; i++)
        ((void **)blocks)[i] = malloc(10);
    return NULL;
}

/* One thread stays on its own stack. The other moves to a small one, with data below it. */
SCENARIO(small_stack_and_alternate)
{
    static void *blocks[2][4];
    const size_t data_size = 64 * KIB;
    char *data = mmap(NULL, data_size + SMALL_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(data != MAP_FAILED);
    memset(data, 7, data_size);
    blocks[1][3] = data + data_size + SMALL_SIZE;
    for (size_t i = 0; i < 2; i++)
        run_in_thread(make_blocks, blocks[i]);
    for (size_t i = 0; i < 2; i++) {
        pthread_attr_t attributes;
        pthread_t thread;
        /* Of another size than the stack that made the blocks, so that it is a fresh one. */
        CHECK(pthread_attr_init(&attributes) == 0);
        CHECK(pthread_attr_setstacksize(&attributes, 256 * KIB) == 0);
        CHECK(pthread_create(&thread, &attributes, sleep_with_alternate_stack, blocks[i]) == 0);
    }
    while (sleepers < 2)
        usleep(1000);
    CHECK(tcalloc_check_leaks() == 0);
    CHECK(is_filled(data, data_size, 7));
}

#else

SCENARIO(small_stack_and_alternate)
{
    skip_test("the scenario is written for x86-64");
}

#endif
