#include "unit.h"

#include "driver/command/rust_link.h"
#include "driver/command/rustc.h"

static struct rust_job job_of(const char *command)
{
    return rust_classify(text_split(command, ' '));
}

static const struct {
    const char *command;
    bool compiles, links;
} stages[] = {
    {"a.rs", true, true},
    {"a.rs --crate-type lib", true, false},
    {"a.rs --crate-type=rlib,cdylib", true, true},
    {"a.rs --crate-type=lib --test", true, true},
    {"a.rs --emit=dep-info,metadata", false, false},
    {"a.rs --emit obj", true, false},
    {"a.rs --print native-static-libs", true, true},
    {"- --crate-name ___ --print=file-names", false, false},
    {"--explain E0308", false, false},
    {"-o a.rs", false, false},
    {"+nightly -vV", false, false},
};

START_TEST(each_command_has_its_stages)
{
    struct rust_job job = job_of(stages[_i].command);
    ck_assert_int_eq(job.compiles, stages[_i].compiles);
    ck_assert_int_eq(job.links, stages[_i].links);
}
END_TEST

START_TEST(codegen_options_have_many_spellings_and_the_last_wins)
{
    ck_assert_int_eq(job_of("a.rs -C instrument_coverage").coverage, CHOICE_ON);
    ck_assert_int_eq(job_of("a.rs --codegen=instrument-coverage=yes").coverage, CHOICE_ON);
    ck_assert_int_eq(job_of("a.rs -Cinstrument-coverage -Cinstrument-coverage=off").coverage,
                     CHOICE_OFF);
    ck_assert(job_of("a.rs -Clinker=/usr/bin/ld.lld").has_bare_linker);
    ck_assert(!job_of("a.rs -Clinker=aarch64-linux-gnu-gcc").has_bare_linker);
}
END_TEST

START_TEST(cargo_is_understood)
{
    struct rust_job job = job_of("--crate-name build_script_build build.rs --emit=dep-info,link "
                                 "-C extra-filename=-12 --out-dir out");
    ck_assert(job.is_build_tool);
    ck_assert_str_eq(job.dependency_file, "out/build_script_build-12.d");
    ck_assert(!job_of("a.rs --crate-type proc-macro --test").is_build_tool);
}
END_TEST

START_TEST(the_link_learns_what_the_compile_knew)
{
    struct list words = text_split("a.o -o a", ' ');
    struct list malformed = text_split("a.o --profcc-rust-link=1,2", ' ');
    ck_assert_ptr_null(rust_link_take(&words));
    ck_assert(!rust_link_take(&malformed) && malformed.count == 2);
    list_add(&words, rust_link_word(&(struct rust_link){"1.96.0", 22, true, false, "/a,b/cc"}));
    const struct rust_link *link = rust_link_take(&words);
    ck_assert_str_eq(link->linker, "/a,b/cc");
    ck_assert(link->llvm_major == 22 && link->is_explicit && !link->is_build_tool);
    ck_assert_str_eq(list_join(words, " "), "a.o -o a");
}
END_TEST

TCase *rustc_tests(void)
{
    TCase *tests = tcase_create("rustc");
    tcase_add_loop_test(tests, each_command_has_its_stages, 0, COUNT_OF(stages));
    tcase_add_test(tests, codegen_options_have_many_spellings_and_the_last_wins);
    tcase_add_test(tests, cargo_is_understood);
    tcase_add_test(tests, the_link_learns_what_the_compile_knew);
    return tests;
}
