/* One entry for each reader of untrusted bytes. libFuzzer and the seeded unit test both run these.
 * A target aborts if the reader breaks a promise. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "base/text.h"

enum {
    FUZZ_TARGET_COUNT = 17
};

struct fuzz_target {
    const char *name;                /* also of its folder of seeds */
    bool (*run)(struct bytes input); /* true if the input was accepted */
};

extern const struct fuzz_target fuzz_targets[FUZZ_TARGET_COUNT];

#endif
