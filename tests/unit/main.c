#include "unit.h"

#include "base/file.h"
#include "base/process.h"
#include "format/hash.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t random_state = 20261225;
static const char *scratch;

size_t random_below(size_t limit)
{
    random_state = hash_number(random_state, 1);
    return (size_t)(random_state >> 16) % limit;
}

const char *random_text(const char *alphabet, size_t longest)
{
    struct buffer text = {0};
    for (size_t length = random_below(longest + 1); length > 0; length--)
        buffer_add_char(&text, alphabet[random_below(strlen(alphabet))]);
    return buffer_text(&text);
}

struct bytes mutate(struct bytes original)
{
    static const unsigned char telling[] = {0, 1, 0x7f, 0x80, 0xff};
    size_t size = random_below(8) ? original.size : 1 + random_below(original.size);
    unsigned char *copy = malloc(size); /* not from the arena, so that a sanitizer sees overruns */
    if (!copy)
        abort();
    memcpy(copy, original.data, size);
    for (size_t changes = 1 + random_below(6); changes > 0; changes--)
        copy[random_below(random_below(2) && size > 256 ? 256 : size)] =
            random_below(2) ? telling[random_below(sizeof telling)]
                            : (unsigned char)random_below(256);
    return (struct bytes){copy, size};
}

void run_or_abort(struct list command)
{
    struct buffer output = {0};
    ck_assert_msg(process_run(command, CAPTURE_BOTH, &output) == 0, "%.2000s",
                  buffer_text(&output));
}

void enter_scratch_folder(void)
{
    scratch = text_format("%s-%s", folder_for_temporaries(), process_unique_name());
    ck_assert(folder_make(scratch, true) && chdir(scratch) == 0);
}

void leave_scratch_folder(void)
{
    folder_remove(scratch);
}

int main(void)
{
    TCase *cases[] = {binary_tests(),  calls_tests(),    classify_tests(),  command_tests(),
                      flows_tests(),   journal_tests(),  lexer_tests(),     model_tests(),
                      output_tests(),  plan_tests(),     readers_tests(),   record_tests(),
                      regions_tests(), rustc_tests(),    structure_tests(), table_tests(),
                      text_tests(),    tracefile_tests()};
    Suite *suite = suite_create("profcc");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tcase_set_timeout(cases[i], 120);
        suite_add_tcase(suite, cases[i]);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? 0 : 1;
}
