/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A process to look into. It reads "COMMAND NUMBER NUMBER" lines and answers each with one line.
 * Between commands it makes no call, unless it has been told to work.
 */
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <malloc.h>
#include <new>
#include <pthread.h>
#include <random>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tcalloc.h>
#include <thread>
#include <unistd.h>

#pragma weak tcalloc_heap_create
#pragma weak tcalloc_heap_malloc
#pragma weak tcalloc_print_stats
#pragma weak tcalloc_set_report_handler

namespace shop
{
struct Item {
    virtual ~Item() = default;
};
struct Priced {
    virtual ~Priced() = default;
};
struct Order : Item, Priced {
    char lines[32];
};
template <size_t size> struct Crate : virtual Item {
    char contents[size - sizeof(void *)];
};
} // namespace shop

namespace
{
struct Session : shop::Item {
    char state[56];
};

constexpr size_t MOST_KEPT = 1 << 16;
void *kept[MOST_KEPT];
std::atomic<size_t> kept_count;

void *keep(void *block)
{
    return kept[kept_count++ % MOST_KEPT] = block;
}

__attribute__((noinline)) void *remember(size_t size)
{
    return keep(memset(malloc(size), 0x5a, size));
}

__attribute__((noinline)) void forget(void *block)
{
    free(block);
    kept[MOST_KEPT - 1] = nullptr;
}

/* Leaves blocks of every tier live, cached and free, and slabs that have been recast. */
void mix(unsigned seed)
{
    std::minstd_rand random(seed);
    for (size_t size : {100, 150, 5000, 20000, 300000}) {
        size_t count = std::min<size_t>((4 << 20) / size, 30000);
        void **blocks = static_cast<void **>(calloc(count, sizeof *blocks));
        for (size_t i = 0; i < count; i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i < count; i++) {
            if (random() % 10)
                free(blocks[i]);
        }
        keep(blocks);
    }
}

void *make_objects(size_t count)
{
    static const char TEXT[] = "a constant, which a block may point to as it would to a vtable";
    keep(new shop::Crate<1 << 20>);
    keep(new shop::Crate<8192>);
    for (size_t i = 0; i < count; i++) {
        keep(new Session);
        keep(new Session);
        *static_cast<const void **>(keep(calloc(1, 208))) = TEXT + i % 4 * 8;
        /* A destructor leaves a vtable pointer behind, and so does a bare free. */
        operator delete(new shop::Crate<16384>);
        operator delete(new shop::Crate<400>);
        keep(new shop::Order);
    }
    return kept[(kept_count - 1) % MOST_KEPT];
}

__attribute__((noinline)) void *fill_user_heap(size_t count)
{
    tcalloc_heap *heap = tcalloc_heap_create();
    void *last = keep(tcalloc_heap_malloc(heap, 100000));
    while (count--)
        last = keep(new (tcalloc_heap_malloc(heap, sizeof(shop::Order))) shop::Order);
    return last;
}

[[noreturn]] void work(size_t pause_us, size_t size)
{
    for (;;) {
        errno = EXDEV;
        void *block = malloc(size);
        if (errno != EXDEV)
            abort();
        free(block);
        if (pause_us)
            usleep(pause_us);
    }
}

/* It keeps every other block, and loses the rest. */
[[noreturn]] void grow(size_t size)
{
    for (;; usleep(1000)) {
        remember(size);
        remember(size);
        kept[--kept_count % MOST_KEPT] = nullptr;
    }
}

/* Threads come and go, and the heap grows and shrinks. */
[[noreturn]] void churn()
{
    for (unsigned seed = 1;; seed++) {
        std::thread([seed] {
            std::minstd_rand random(seed);
            for (int i = 0; i < 200; i++) {
                void *&slot = kept[random() % (MOST_KEPT / 16)];
                free(slot);
                slot = malloc(16 << random() % 13);
            }
        }).join();
    }
}

/* So that the statistics' own stream allocates nothing between them and the command's look. */
void print_stats(size_t format)
{
    static char buffer[BUFSIZ];
    static FILE *file = fopen("inside", "w");
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    rewind(file);
    if (ftruncate(fileno(file), 0) != 0 ||
        tcalloc_print_stats(file, static_cast<tcalloc_format>(format)) != 0)
        abort();
}

void *from_plugin(size_t size, bool unload)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    void *block = keep(reinterpret_cast<void *(*)(size_t)>(dlsym(plugin, "plugin_make"))(size));
    if (unload)
        dlclose(plugin);
    return block;
}

/* Gives the child's status: whether debug mode came on in it. */
size_t fork_and_work(bool skip_handlers)
{
    int status = 0;
    if (!(skip_handlers ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork())) {
        for (int i = 0; i < 10000; i++)
            free(malloc(1 << 20));
        _exit(malloc_usable_size(malloc(1)) == 1);
    }
    wait(&status);
    return WEXITSTATUS(status);
}

void *obey(const char *command, size_t a, size_t b)
{
    auto is = [command](const char *name) { return strcmp(command, name) == 0; };
    void *result = nullptr;
    if (is("keep")) {
        while (b--)
            result = remember(a);
    } else if (is("reserve")) {
        result = keep(malloc(a));
    } else if (is("free")) {
        forget(reinterpret_cast<void *>(a));
    } else if (is("drop")) {
        while (kept_count)
            free(kept[--kept_count]);
    } else if (is("protect")) {
        mprotect(reinterpret_cast<void *>(a), b, PROT_NONE);
    } else if (is("lose")) {
        std::thread([a] { remember(a), kept[--kept_count] = nullptr; }).join();
    } else if (is("mix")) {
        mix(a);
    } else if (is("sleeper")) {
        static std::atomic<bool> ready;
        std::thread([a] { mix(a), ready = true, pause(); }).detach();
        while (!ready.exchange(false))
            usleep(1000);
    } else if (is("objects")) {
        result = make_objects(a);
    } else if (is("heap")) {
        result = fill_user_heap(a);
    } else if (is("load")) {
        result = dlopen("./plugin.so", RTLD_NOW);
    } else if (is("plugin")) {
        result = from_plugin(a, b);
    } else if (is("work")) {
        std::thread(work, a, b).detach();
    } else if (is("grow")) {
        std::thread(grow, a).detach();
    } else if (is("churn")) {
        std::thread(churn).detach();
    } else if (is("stats")) {
        print_stats(a);
    } else if (is("handler")) {
        tcalloc_set_report_handler([](const tcalloc_report *) { return 1; });
    } else if (is("fork")) {
        result = reinterpret_cast<void *>(fork_and_work(a));
    } else if (!is("nothing") && !is("retire")) {
        abort();
    }
    return result;
}
} // namespace

int main()
{
    char line[100];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line + strcspn(line, " \n");
        *rest++ = '\0';
        size_t a = strtoul(rest, &rest, 0);
        size_t b = strtoul(rest, &rest, 0);
        char answer[24];
        int length =
            snprintf(answer, sizeof answer, "0x%zx\n", reinterpret_cast<size_t>(obey(line, a, b)));
        if (write(STDOUT_FILENO, answer, length) < 0)
            break;
        if (strcmp(line, "retire") == 0)
            pthread_exit(nullptr);
    }
    _exit(0);
}
