/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A process whose blocks are held, or lost, in known ways. It takes commands as server.cc does.
 * Each runs on a thread that then ends, so that no stale word on a stack points to its blocks.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <tcalloc.h>
#include <unistd.h>

#pragma weak tcalloc_expect_leak
#pragma weak tcalloc_heap_create
#pragma weak tcalloc_heap_malloc
#pragma weak tcalloc_profile_dump

/* An address in this form is no pointer. */
#define HIDE(address) (~(uintptr_t)(address))

struct link {
    char label[16];
    struct link *next;
    void *value;
};

struct link **cache;
struct link *chain;
void *left, *right, *inner, *past_end, *foreign, *hostile;
__thread void *own;
static atomic_int ready;
static atomic_size_t signals;

static struct link *new_link(size_t size, struct link *next, void *value)
{
    struct link *link = calloc(1, size);
    *link = (struct link){"s3cr3t-contents", next, value};
    /* Or the compiler would drop the stores to a block that is about to be lost. */
    __asm__ volatile("" : : "r"(link) : "memory");
    return link;
}

static void *fill_cache(size_t count, size_t size)
{
    cache = calloc(count, sizeof(struct link *));
    for (size_t i = 0; i < count; i++)
        cache[i] = new_link(48, NULL, calloc(1, size));
    return cache[count / 2]->value;
}

/* Returns the link that is furthest from the head. */
static void *make_chain(size_t count, size_t size)
{
    struct link *last = chain = new_link(size, NULL, NULL);
    while (--count)
        chain = new_link(size, chain, NULL);
    return last;
}

/* Each block points to the one before it, and to so many others at random. */
static void *make_web(size_t count, size_t pointers)
{
    void ***blocks = calloc(count, sizeof *blocks);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++)
        *(blocks[i] = calloc(1, 96)) = i ? blocks[i - 1] : NULL;
    for (size_t i = 0; i < count * pointers; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        blocks[i / pointers][1 + i % pointers] = blocks[(random >> 24) % count];
    }
    inner = blocks[count - 1];
    free(blocks);
    return NULL;
}

static void *share(size_t size, size_t unused)
{
    (void)unused;
    void *both = calloc(1, size);
    left = new_link(64, NULL, both);
    right = new_link(64, new_link(64, NULL, both), NULL);
    return both;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): these lose blocks on purpose */

/* Trees of three blocks; a cycle; and a cycle that a later block points into. */
static __attribute__((noinline)) void *lose(size_t trees, size_t unused)
{
    void *leaf = NULL;
    (void)unused;
    while (trees--)
        new_link(1000, new_link(300, NULL, leaf = calloc(1, 2000)), NULL);
    struct link *ring = new_link(80, NULL, NULL);
    ring->next = new_link(80, new_link(80, ring, NULL), NULL);
    ring = new_link(110, NULL, NULL);
    ring->next = new_link(110, ring, NULL);
    new_link(5000, ring->next, NULL);
    return leaf;
}

static void *hold_on_stack(void *unused)
{
    void *volatile block = calloc(1, 700000);
    own = calloc(1, 50000);
    ready++;
    while (block)
        pause();
    return unused;
}

/* No word of memory has these two addresses. */
static void *hold_in_registers(void *hidden)
{
    uintptr_t first = ((uintptr_t *)hidden)[0];
    uintptr_t second = ((uintptr_t *)hidden)[1];
    ready++;
#if defined(__x86_64__)
    __asm__ volatile("not %0; not %1; movq %1, %%xmm7; xor %1, %1; 1: pause; jmp 1b"
                     : "+r"(first), "+r"(second)
                     :
                     : "xmm7");
#else
    __asm__ volatile("mvn %0, %0; mvn %1, %1; fmov d7, %1; mov %1, 0; 1: b 1b"
                     : "+r"(first), "+r"(second)
                     :
                     : "v7");
#endif
    return NULL;
}

static void start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    int before = ready;
    pthread_create(&thread, NULL, run, argument);
    while (ready == before)
        usleep(100);
}

static char *end_of_new_block(size_t size)
{
    char *block = calloc(1, size);
    return block + size;
}

static void **map_page(int kind)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, kind | MAP_ANONYMOUS, -1, 0);
}

/* Each of these places has the only pointer to a block. */
static void *hide(size_t way, size_t unused)
{
    static uintptr_t hidden[2];
    char *block = calloc(1, way ? 3000 : 3072);
    void **page = NULL;
    (void)unused;
    switch (way) {
    case 0:
        past_end = block + 3072;
        break;
    case 1:
        inner = block + 1001;
        break;
    case 2:
        *(page = map_page(MAP_PRIVATE)) = block;
        mprotect(page, 4096, PROT_READ);
        break;
    case 3:
        *map_page(MAP_SHARED) = block;
        break;
    case 4:
        epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, eventfd(0, 0),
                  &(struct epoll_event){EPOLLIN, {.ptr = block}});
        break;
    case 5:
        hidden[0] = HIDE(block);
        hidden[1] = HIDE(calloc(1, 3000));
        start(hold_in_registers, hidden);
        break;
    case 6:
        ((void **)(foreign = map_page(MAP_PRIVATE) + 8))[3] = block;
        break;
    case 9:
        past_end = end_of_new_block(64);
        right = end_of_new_block(64);
        left = calloc(1, 64);
        inner = block;
        break;
    case 7:
        tcalloc_expect_leak(block);
        break;
    default:
        free(block);
        start(hold_on_stack, NULL);
    }
    return block; /* NOLINT(clang-analyzer-unix.Malloc): only its value is used */
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* It loses nothing, and spends its time in the allocator's slow paths, of every tier. */
static void *work(void *in_heap)
{
    void *volatile blocks[3000] = {0};
    tcalloc_heap *heap = in_heap ? tcalloc_heap_create() : NULL;
    ready++;
    for (size_t round = 0;; round++) {
        size_t size = (size_t)16 << round % 14;
        size_t count = size > 4096 ? 20 : 3000;
        for (size_t i = 0; i < count; i++)
            blocks[i] = heap ? tcalloc_heap_malloc(heap, size) : malloc(size);
        for (size_t i = 0; i < count; i++)
            free(blocks[i]);
    }
    return NULL;
}

static void *start_work(size_t threads, size_t in_heap)
{
    while (threads--)
        start(work, in_heap ? &ready : NULL);
    return NULL;
}

static void *idle(void *id)
{
    if (id)
        *(int *)id = gettid();
    ready++;
    while (ready)
        pause();
    return NULL;
}

static void start_idle(size_t threads)
{
    while (threads--)
        start(idle, NULL);
}

static bool is_traced(int id)
{
    char text[512] = "";
    snprintf(text, sizeof text, "/proc/self/task/%d/status", id);
    int file = open(text, O_RDONLY);
    bool traced = id && read(file, text, sizeof text - 1) > 0 && !strstr(text, "TracerPid:\t0");
    close(file);
    return traced;
}

static void *exec_when_traced(void *ids)
{
    const volatile int *id = ids;
    ready++;
    while (!is_traced(id[0]) && !is_traced(id[1]))
        continue;
    execlp("sleep", "sleep", "600", NULL);
    return NULL;
}

/* It lies between the other threads, so that it is not the first to be stopped from either end. */
static void *exec_half_stopped(size_t threads, size_t unused)
{
    static int ids[2];
    (void)unused;
    start(idle, &ids[0]);
    start_idle(threads);
    start(exec_when_traced, ids);
    start_idle(threads);
    start(idle, &ids[1]);
    return NULL;
}

/* Each thread hands a block to a new one, and ends. */
static void *relay(void *block)
{
    pthread_t next;
    pthread_detach(pthread_self());
    free(block);
    for (block = malloc(100); pthread_create(&next, NULL, relay, block) != 0;)
        continue;
    return NULL;
}

static void *start_relay(size_t a, size_t b)
{
    (void)a, (void)b;
    pthread_t first;
    pthread_create(&first, NULL, relay, NULL);
    return NULL;
}

/* A symbol may have any bytes in its name. */
static void *marked_up(size_t size) __asm__("\"<img src=x onerror=alert(1)>;&amp\"");
static __attribute__((noinline, used)) void *marked_up(size_t size)
{
    return memset(malloc(size), 1, size);
}

static void *call_marked_up(size_t size, size_t unused)
{
    (void)unused;
    return hostile = marked_up(size);
}

static __attribute__((noinline)) void *surge(size_t count, size_t size)
{
    struct link *first = NULL;
    while (count--)
        first = new_link(size, first, NULL);
    for (struct link *next; first; first = next) {
        next = first->next;
        free(first);
    }
    return NULL;
}

static void *dump(size_t a, size_t b)
{
    (void)a, (void)b;
    return tcalloc_profile_dump() ? &ready : NULL;
}

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static void *count_signals(size_t a, size_t b)
{
    (void)a, (void)b;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART},
              NULL);
    return (void *)signals; /* NOLINT(performance-no-int-to-ptr) */
}

static const struct {
    const char *name;
    void *(*run)(size_t a, size_t b);
} COMMANDS[] = {{"cache", fill_cache},
                {"chain", make_chain},
                {"web", make_web},
                {"share", share},
                {"lose", lose},
                {"hide", hide},
                {"work", start_work},
                {"exec", exec_half_stopped},
                {"relay", start_relay},
                {"markup", call_marked_up},
                {"surge", surge},
                {"dump", dump},
                {"signals", count_signals}};

/* It is given only once the thread has ended, so that every look finds the same threads. */
static char answer[24];

static void *obey(void *line)
{
    static uintptr_t hidden_result;
    char *rest = strchr(line, ' ');
    *rest++ = '\0';
    size_t a = strtoul(rest, &rest, 0);
    size_t b = strtoul(rest, &rest, 0);
    hidden_result = HIDE(0);
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++) {
        if (strcmp(line, COMMANDS[i].name) == 0)
            hidden_result = HIDE(COMMANDS[i].run(a, b));
    }
    snprintf(answer, sizeof answer, "0x%zx\n", HIDE(hidden_result));
    return NULL;
}

int main(void)
{
    char line[100];
    for (pthread_t thread; fgets(line, sizeof line, stdin);) {
        pthread_create(&thread, NULL, obey, line);
        pthread_join(thread, NULL);
        if (write(STDOUT_FILENO, answer, strlen(answer)) < 0)
            break;
        if (strcmp(line, "retire") == 0)
            pthread_exit(NULL);
    }
    _exit(0);
}
