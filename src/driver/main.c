#include "driver/build.h"
#include "driver/build_rust.h"
#include "driver/explain.h"
#include "driver/toolchain/linker_wrapper.h"

#include <stdio.h>

static const char help[] =
    "profcc wraps clang, gcc and rustc, so that coverage and PGO counts survive a kill.\n"
    "\n"
    "Usage:\n"
    "  profcc [LAUNCHER] [COMPILER] ARGS...    compile and link; profc++ for C++\n"
    "  profcc rustc ARGS...                    the same for Rust, as RUSTC_WORKSPACE_WRAPPER\n"
    "  profcc [COMPILER] --explain [TRIPLE]    what profcc does for a target, and why\n"
    "  profcc --list-targets                   the whole target table\n"
    "  profcc [COMPILER] --dry-run ARGS...     print the command instead of running it\n"
    "  profcc [COMPILER] --print-link-flags    what a link that goes around profcc needs\n"
    "  profcc --help | --profcc-version\n"
    "Those that print facts also take --json. --version and -v are the compiler's.\n"
    "\n"
    "Flags:\n"
    "  -fprofile-continuous[=relocate|remap]   keep counts on disk; alone, it adds coverage\n"
    "  -fno-profile-continuous                 pass the command through\n"
    "An instrumentation flag such as -fprofile-generate is made continuous by itself.\n"
    "\n"
    "Variables:\n"
    "  PROFCC_CC, PROFCC_CXX   the compiler (default: clang, then cc)\n"
    "  PROFCC_CONTINUOUS       1 or 0, as if the flag or its negation were given\n"
    "  PROFCC_TARGETS          a YAML file of rows that come before the built-in ones\n"
    "  PROFCC_CACHE_DIR        where compiled runtimes are kept\n"
    "  PROFCC_LOG              at run time: a file for the runtime's messages; empty for none\n"
    "  PROFCC_SANDBOX          at run time: 1 if a seccomp filter forbids the runtime's calls\n"
    "\n"
    "Example:\n"
    "  profcc -fprofile-continuous server.c -o server\n"
    "  timeout -s KILL 5 ./server\n"
    "  profcc-data report\n";

int main(int argc, char **argv)
{
    if (argc < 1)
        fail("started without a program name");
    struct list words = {(const char **)argv, (size_t)argc};
    wrap_linker_if_asked(words);
    struct request request = request_parse(words);
    switch (request.action) {
    case ACTION_HELP:
        fputs(help, stdout);
        break;
    case ACTION_VERSION:
        puts("profcc " PROFCC_VERSION);
        break;
    case ACTION_EXPLAIN:
        explain(&request);
        break;
    case ACTION_LIST_TARGETS:
        list_targets(&request);
        break;
    case ACTION_RUN:
    case ACTION_DRY_RUN:
    case ACTION_LINK_FLAGS:
        if (request.profile_folder ||
            (!request.rust_link && request.compiler && is_rust_name(request.compiler)))
            build_rust(&request);
        else
            build(&request);
        break;
    }
    finish_output();
    return 0;
}
