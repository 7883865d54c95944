/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tcalloc command. To run a program, it sets up the environment and becomes the program, so
 * the process id, signals and exit status are the program's own.
 */
#include "common.h"
#include "inspect.h"
#include "library.h"
#include "program.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* More guards find an error sooner, and cost more system calls. */
#define GUARD_RATE "20000"

static const char HELP[] =
    "usage: tcalloc [OPTION...] PROGRAM [ARGUMENT...]\n"
    "       tcalloc --pid=PID [ACTION]\n"
    "       tcalloc --core=FILE [ACTION]\n"
    "       tcalloc --show=PROFILE [--base=EARLIER] [--format=FORMAT] [--pid=PID]\n"
    "Run PROGRAM, and the programs that it starts, on libtcalloc.\n"
    "\n"
    "  --debug             find heap errors, and say where they came from\n"
    "  --leaks             the same, and report lost blocks at exit\n"
    "  --profile[=PREFIX]  write heap profiles to PREFIX.PID.N.heap (" PROFILE_PREFIX ")\n"
    "  --guard[=N]         put one block in N against an inaccessible page (" GUARD_RATE ");\n"
    "                      1 guards every block\n"
    "  --memcpy            stop memcpy, memmove and memset at the end of a block\n"
    "  --stats[=FORMAT]    print statistics at exit: summary, text, json or\n"
    "                      prometheus (summary)\n"
    "  --help              print this text\n"
    "  --version           print the version\n"
    "\n"
    "Or look into a process that runs on libtcalloc, or its core file:\n"
    "\n"
    "  --stats[=FORMAT]    print the statistics (text); the default action\n"
    "  --holders           show what keeps the memory alive\n"
    "  --why=ADDRESS       show a chain of pointers from a root to a block\n"
    "  --lost              stop the process briefly, and list what nothing points to\n"
    "  --report=FILE       write all this as one page for a browser\n"
    "  --dump[=FILE]       write its heap profile, and print the file's name\n"
    "  --peak[=FILE]       the same for the profile's peak\n"
    "  --types             sum the live blocks by C++ type\n"
    "  --block=ADDRESS     describe the block that holds an address\n"
    "  --watch[=SECONDS]   show which classes are growing, again and again (1)\n"
    "\n"
    "Or give such a process an order:\n"
    "\n"
    "  --profile[=PREFIX]  start the heap profile\n"
    "  --trim              give free memory back to the kernel\n"
    "  --leaks             report lost blocks, if debug mode has been on\n"
    "  --set=NAME=VALUE    change an option\n"
    "  --wait=SECONDS      withdraw the order if it is not picked up by then (5)\n"
    "\n"
    "Or read a heap profile:\n"
    "\n"
    "  --show=PROFILE      print the stacks that hold the most\n"
    "  --base=EARLIER      show only what has changed since that profile\n"
    "  --format=FORMAT     top, collapsed, html or pprof (top)\n"
    "  --pid=PID           look for the program's files where that process has them\n"
    "\n"
    "LD_PRELOAD and TCALLOC_OPTIONS are kept. To list the library's options:\n"
    "  TCALLOC_OPTIONS=help tcalloc true\n";

enum { DEBUG = 1, LEAKS, PROFILE, GUARD, MEMCPY, STATS, SHOW_HELP, SHOW_VERSION };

static const struct option OPTIONS[] = {
    {"debug", no_argument, NULL, DEBUG},
    {"leaks", no_argument, NULL, LEAKS},
    {"profile", optional_argument, NULL, PROFILE},
    {"guard", optional_argument, NULL, GUARD},
    {"memcpy", no_argument, NULL, MEMCPY},
    {"stats", optional_argument, NULL, STATS},
    {"help", no_argument, NULL, SHOW_HELP},
    {"version", no_argument, NULL, SHOW_VERSION},
    {NULL, 0, NULL, 0},
};

__attribute__((noreturn)) static void print_and_exit(const char *text)
{
    fputs(text, stdout);
    flush_or_exit();
    exit(0);
}

/* Absolute, since the program's children may start in other directories. */
static const char *profile_setting(const char *prefix)
{
    if (!*prefix)
        usage_error("--profile= needs a prefix");
    const char *here = *prefix == '/' ? NULL : getcwd(NULL, 0);
    if (here)
        prefix = text_of("%s/%s", here, prefix);
    char quote = strchr(prefix, '"') ? '\'' : '"';
    if (strchr(prefix, quote))
        usage_error("the profile's path cannot have both kinds of quote: %s", prefix);
    return text_of("profile=%c%s%c", quote, prefix, quote);
}

static const char *guard_setting(const char *rate)
{
    if (rate[strspn(rate, "0123456789")] || !rate[strspn(rate, "0")])
        usage_error("--guard takes a number from 1 up, not '%s'", rate);
    return text_of("guard=%s", rate);
}

static const char *stats_setting(const char *format)
{
    if (!format)
        return "stats=1";
    format_named(format);
    return text_of("stats=1,stats_format=%s", format);
}

static const char *setting_for(int option, const char *word)
{
    switch (option) {
    case DEBUG:
        return "debug=1";
    case LEAKS:
        return "debug=1,leaks=1";
    case PROFILE:
        return profile_setting(optarg ? optarg : PROFILE_PREFIX);
    case GUARD:
        return guard_setting(optarg ? optarg : GUARD_RATE);
    case STATS:
        return stats_setting(optarg);
    case SHOW_HELP:
        print_and_exit(HELP);
    case SHOW_VERSION:
        print_and_exit("tcalloc " PACKAGE_VERSION "\n");
    default:
        usage_error("unknown option '%s'", word);
    }
}

int main(int argc, char **argv)
{
    bool check_copies = false;
    setvbuf(stderr, NULL, _IOLBF, 0);
    opterr = 0;
    if (asks_to_inspect(argv))
        return inspect(argc, argv);
    for (int at = 1, option; (option = getopt_long(argc, argv, "+", OPTIONS, NULL)) != -1;
         at = optind) {
        if (option == MEMCPY)
            check_copies = true;
        else
            add_to_variable("TCALLOC_OPTIONS", LAST, ',', setting_for(option, argv[at]));
    }
    if (optind >= argc)
        usage_error("no program to run");

    if (check_copies)
        preload("libtcalloc-memcpy.so.1", "memcpy");
    preload("libtcalloc.so.1", "src");
#ifndef __GLIBC__
    /* musl seeks the memcpy library's dependency by its file name, though it is loaded already. */
    if (check_copies)
        make_findable("libtcalloc.so.1", "src");
#endif
    char **command = argv + optind;
    warn_unless_preloadable(*command);
    execvp(*command, command);
    int error = errno;
    fail(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", *command,
         strerror(error));
}
