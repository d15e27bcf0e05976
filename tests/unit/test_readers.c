#include "unit.h"

#include "../fuzz/targets.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>

enum {
    ROUNDS = 3000
};

static struct list make_seeds(const char *target)
{
    struct list command = {0};
    list_add(&command, TESTS_FOLDER "/fuzz/make-seeds");
    list_add(&command, PROFCC_PATH);
    list_add(&command, target);
    run_or_abort(command);
    struct list names;
    ck_assert(folder_list(target, &names) && names.count);
    return names;
}

START_TEST(mutated_files_break_no_promise)
{
    const struct fuzz_target *target = &fuzz_targets[_i];
    struct list names = make_seeds(target->name);
    for (size_t i = 0; i < names.count; i++) {
        struct bytes seed;
        ck_assert(file_read(path_join(target->name, names.items[i]), 1 << 24, &seed));
        ck_assert_msg(target->run(seed), "%s is not accepted", names.items[i]);
        size_t accepted = 0;
        for (int round = 0; round < ROUNDS; round++) {
            struct arena_mark mark = arena_mark();
            struct bytes input = mutate(seed);
            accepted += target->run(input);
            free((void *)input.data);
            arena_release(mark);
        }
        ck_assert_uint_gt(accepted, ROUNDS / 100);
    }
}
END_TEST

TCase *readers_tests(void)
{
    TCase *tests = tcase_create("readers");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, mutated_files_break_no_promise, 0, FUZZ_TARGET_COUNT);
    return tests;
}
