/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What makes unwinders deadlock or crash, all at once, while every call is traced. */
#include <dlfcn.h>
#include <link.h>
#include <stdexcept>
#include <string>
#include <unistd.h>

#include "support/scenario.h"

extern "C" void __register_frame(void *table);
extern "C" void __deregister_frame(void *table);

namespace
{

const char *plugin;

int allocate_in_callback(dl_phdr_info * /*module*/, size_t /*size*/, void * /*context*/)
{
    free(filled_block(30, 1));
    return 0;
}

void throw_and_catch()
{
    try {
        throw std::runtime_error(std::string(100, 'x'));
    } catch (const std::runtime_error &error) {
        CHECK(strlen(error.what()) == 100);
    }
}

void load_and_unload()
{
    void *library = dlopen(plugin, RTLD_NOW);

    CHECK(library != nullptr && dlclose(library) == 0);
}

/* A table as a JIT makes them: a common entry with no instructions, and the end mark. */
void register_frames()
{
    alignas(8) static unsigned char table[20] = {12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16};

    __register_frame(table);
    throw_and_catch();
    __deregister_frame(table);
}

void fork_and_allocate()
{
    pid_t child = fork_child();

    if (child == 0) {
        free(filled_block(30, 1));
        _exit(0);
    }
    await_child(child);
}

void iterate_modules()
{
    dl_iterate_phdr(allocate_in_callback, nullptr);
}

void (*const HAZARDS[])() = {throw_and_catch, load_and_unload, register_frames, fork_and_allocate,
                             iterate_modules};

void *repeat(void *index)
{
    auto hazard = HAZARDS[reinterpret_cast<size_t>(index)];

    for (int round = 0; round < (hazard == fork_and_allocate ? 50 : 500); round++)
        hazard();
    return nullptr;
}

} // namespace

/* Argument: a library to load. */
SCENARIO(unwinder_hazards)
{
    plugin = arguments[0];
    run_threads(COUNT_OF(HAZARDS), repeat);
}
