/* Looks into the objects and static libraries of a link, for builds whose CFLAGS miss it. */
#ifndef DRIVER_COMMAND_INPUTS_H
#define DRIVER_COMMAND_INPUTS_H

#include "driver/command/classify.h"
#include "format/versions.h"

enum input_trait {
    INPUT_LLVM_COUNTERS = 1,
    INPUT_GCOV_COUNTERS = 2,
    INPUT_BITCODE = 4,          /* instrumented LLVM bitcode */
    INPUT_LLVM_API = 8,         /* names a call of LLVM's runtime */
    INPUT_CLANG_GCOV = 16,      /* has the counters of clang's --coverage */
    INPUT_THREAD_BITCODE = 32,  /* bitcode with a bias for each thread */
    INPUT_PLAIN_BITCODE = 64,   /* bitcode with one bias for all */
    INPUT_READS_COUNTERS = 128, /* names the bounds of the counters' section */
    INPUT_RUST_RUNTIME = 256,   /* holds the runtime that comes with rustc */
    INPUT_RUST = 512,           /* holds code from rustc; Debian's puts no runtime beside that */
    INPUT_OUTDATED = 1024,      /* has a bias for each thread under a name that the runtime lacks */
    INPUT_FIXED_BITCODE = 2048, /* bitcode whose bias for each thread is found without a call */
    INPUT_DIRECT_COUNTERS = 4096, /* has LLVM's counters, and adds no bias to their addresses */
    INPUT_UPDATE_SINGLE = 8192,   /* these three record a value of -fprofile-update */
    INPUT_UPDATE_ATOMIC = 16384,
    INPUT_UPDATE_PREFER_ATOMIC = 32768,
    INPUT_FIRST_INCOMPATIBLE = 65536, /* has records that are not of the oldest raw format; a bit
                                 follows for each later one */
    INPUT_COUNTERS = INPUT_LLVM_COUNTERS | INPUT_GCOV_COUNTERS | INPUT_CLANG_GCOV
};

/* The traits of a file's bytes: an object, or an archive that lies in `folder`. */
unsigned input_traits(struct bytes file, const char *folder);

/* The file that -lNAME stands for, if that is a static library; else NULL. */
const char *inputs_find_library(const struct job *job, const char *name);

/* The traits of the file at a path; 0 if it cannot be read. */
unsigned input_file_traits(const char *path);

/* The first input, or NULL, that is outdated, and that is not in each raw format. */
struct incompatible_inputs {
    const char *outdated;
    const char *paths[PROFRAW_NEWEST - PROFRAW_OLDEST + 1];
};

/* The traits of all the job's inputs together. */
unsigned inputs_scan(const struct job *job, struct incompatible_inputs *incompatible);

/* Whether the inputs that have these traits may all be in a raw format. */
bool inputs_fit(unsigned traits, int format);

/* Whether an archive's member is a part of the runtime that comes with rustc. */
bool input_is_rust_runtime(const char *member);

#endif
