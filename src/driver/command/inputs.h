/* Looks into the objects and static libraries of a link, for builds whose CFLAGS miss it. */
#ifndef DRIVER_COMMAND_INPUTS_H
#define DRIVER_COMMAND_INPUTS_H

#include "driver/command/classify.h"

enum input_trait {
    INPUT_LLVM_COUNTERS = 1,
    INPUT_GCOV_COUNTERS = 2,
    INPUT_COUNTERS = INPUT_LLVM_COUNTERS | INPUT_GCOV_COUNTERS,
    INPUT_BITCODE = 4,  /* instrumented LLVM bitcode */
    INPUT_LLVM_API = 8, /* names a call that changes a profile */
};

/* The traits of a file's bytes: an object, or an archive that lies in `folder`. */
unsigned input_traits(struct bytes file, const char *folder);

/* The traits of all the job's inputs together. */
unsigned inputs_scan(const struct job *job);

#endif
