#include "unit.h"

#include "base/arena.h"
#include "base/settings.h"
#include "driver/storage/embedded.h"
#include "driver/target/triple.h"

#include <stdlib.h>
#include <string.h>

#define START "version: 1\ntargets:\n- name: mine\n  match: {os: mine}\n  object_format: elf\n"

START_TEST(the_built_in_table_is_consistent)
{
    struct table table = {0};
    ck_assert_ptr_null(table_add(&table, "built-in", embedded_files[0].content));
    struct list names = {0};
    for (size_t i = 0; i < table.row_count; i++) {
        const struct row *row = &table.rows[i];
        ck_assert(!list_contains(names, row->name));
        list_add(&names, row->name);
        for (int family = 0; family < FAMILY_COUNT; family++) {
            const struct support *support = &row->support[family];
            ck_assert(support->reason || i + 1 < table.row_count);
            ck_assert(support->mechanism != MECHANISM_NONE || support->tested == TESTED_NOT);
        }
    }
    for (int part = 0; part < PART_COUNT; part++)
        ck_assert_uint_eq(table.rows[table.row_count - 1].match[part].count, 0);
}
END_TEST

static const struct {
    const char *yaml, *error;
} faults[] = {
    {"", "t:1: the file is empty; it needs 'version: 1' and 'targets:'"},
    {"targets: []", "t:1: key 'version' is missing"},
    {"version: 2\ntargets: []", "t:1: unknown version '2'; allowed: 1"},
    {"version: 1\ntargets: 3", "t:2: 'targets' must be a list of rows"},
    {"version: 1\nversion: 1", "t:2: key 'version' is given twice"},
    {"version: 1\n targets: [", "t:2: not YAML: mapping values are not allowed in this context"},
    {START "  clang: {mechanism: fast, reason: r}",
     "t:6: unknown mechanism 'fast'; allowed: none, relocate, remap, snapshot"},
    {START "  colour: red", "t:6: unknown key 'colour'; allowed: name, match, object_format, "
                            "page_size, linker_style, clang, gcc, clang_gcov, rustc"},
    {START "  gcc: {mechanism: relocate, runtime: profcc, reason: r}",
     "t:6: mechanism 'relocate' does not go with runtime 'profcc' for gcc on ELF"},
    {START "  page_size: 5000", "t:6: page_size must be a power of two from 4096 to 262144"},
    {START, "t:3: a row needs a 'clang' or a 'gcc' key, or one for 'clang_gcov' or 'rustc'"},
    {"a: [[[[[[[[[]]]]]]]]]", "t:1: nested deeper than 8 levels"},
    {"version: 1\ntargets: &a [*a]", "t:2: expected 'key: value' pairs here"},
    {"version: 1\n---\nversion: 1",
     "t:2: this file is one YAML document, and a second starts here"},
};

START_TEST(a_fault_is_named_with_its_line)
{
    ck_assert_pstr_eq(table_add(&(struct table){0}, "t", text_bytes(faults[_i].yaml)),
                      faults[_i].error);
}
END_TEST

START_TEST(a_mutated_table_is_read_or_refused)
{
    int refused = 0;
    for (int round = 0; round < 500; round++) {
        struct arena_mark mark = arena_mark();
        struct bytes yaml = mutate(embedded_files[0].content);
        const char *error = table_add(&(struct table){0}, "t", yaml);
        ck_assert(!error || text_matches(error, "t:*: *"));
        refused += error != NULL;
        free((void *)yaml.data);
        arena_release(mark);
    }
    ck_assert_int_gt(refused, 100);
}
END_TEST

static const struct {
    const char *text, *normal, *row;
} spellings[] = {
    {"amd64-freebsd14.1", "amd64-unknown-freebsd14.1", "other-elf"},
    {"arm64-linux", "arm64-unknown-linux", "linux-aarch64"},
    {"i686-w64-mingw32", "i686-w64-windows-gnu", NULL},
    {"x86_64-pc-win32", "x86_64-pc-windows-msvc", "windows-msvc"},
    {"x86_64-pc-windows-msvc19.33.0", "x86_64-pc-windows-msvc19.33.0", "windows-msvc"},
    {"X86_64-Linux-GNU", "x86_64-unknown-linux-gnu", "linux-x86"},
    {"x86_64-conda-linux-gnu", "x86_64-conda-linux-gnu", "linux-x86"},
    {"arm-none-linux-gnueabi", "arm-none-linux-gnueabi", "linux"},
    {"x86_64--netbsd", "x86_64-unknown-netbsd", "other-elf"},
    {"x86_64-pc-windows-msvc-elf", "x86_64-pc-windows-msvc-elf", "elf-elsewhere"},
    {"thumbv7em-none-macho", "thumbv7em-unknown-none-macho", "bare-metal-macho"},
    {"x86_64-unknown-plan9", "x86_64-unknown-plan9", "unknown"},
    {"banana", NULL, NULL},
    {"", NULL, NULL},
    {"main.c", NULL, NULL},
    {"x86_64 linux", NULL, NULL},
    {"x86_64-a-b-c-d-e", NULL, NULL},
};

START_TEST(triples_are_understood_as_people_spell_them)
{
    const struct table *table = table_load();
    struct triple triple;
    bool parsed = triple_parse(table, spellings[_i].text, &triple);
    ck_assert_pstr_eq(parsed ? triple.normal : NULL, spellings[_i].normal);
    if (spellings[_i].row)
        ck_assert_str_eq(triple_find_row(table, &triple, FAMILY_CLANG)->name, spellings[_i].row);
}
END_TEST

START_TEST(a_normal_form_is_its_own_normal_form)
{
    const struct table *table = table_load();
    struct list words =
        text_split("pc apple linux mingw32 windows gnu msvc elf macos11 none odd", ' ');
    for (int round = 0; round < 2000; round++) {
        const char *text = "x86_64";
        for (size_t parts = random_below(4); parts > 0; parts--)
            text = text_format("%s-%s", text, words.items[random_below(words.count)]);
        struct triple first;
        struct triple second;
        if (!triple_parse(table, text, &first))
            continue;
        ck_assert_msg(triple_parse(table, first.normal, &second), "%s", text);
        ck_assert_msg(text_equal(first.normal, second.normal), "%s", text);
        ck_assert_ptr_nonnull(triple_find_row(table, &first, FAMILY_GCC));
    }
}
END_TEST

TCase *table_tests(void)
{
    TCase *tests = tcase_create("table");
    tcase_add_test(tests, the_built_in_table_is_consistent);
    tcase_add_loop_test(tests, a_fault_is_named_with_its_line, 0, COUNT_OF(faults));
    tcase_add_test(tests, a_mutated_table_is_read_or_refused);
    tcase_add_loop_test(tests, triples_are_understood_as_people_spell_them, 0, COUNT_OF(spellings));
    tcase_add_test(tests, a_normal_form_is_its_own_normal_form);
    return tests;
}
