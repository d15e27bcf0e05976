/* libFuzzer's entry. FUZZ_TARGET names the target. */
#include "targets.h"

#include "base/arena.h"
#include "base/process.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = process_variable("FUZZ_TARGET");
    for (size_t i = 0; name && i < FUZZ_TARGET_COUNT; i++) {
        if (!text_equal(name, fuzz_targets[i].name))
            continue;
        struct arena_mark mark = arena_mark();
        fuzz_targets[i].run((struct bytes){data, size});
        arena_release(mark);
        return 0;
    }
    fail("FUZZ_TARGET must name a target of targets.c");
}
