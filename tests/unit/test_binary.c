#include "unit.h"

#include "base/file.h"
#include "binary/archive.h"
#include "binary/bytes.h"
#include "binary/md5.h"
#include "driver/command/inputs.h"
#include "format/increments.h"

#include <string.h>

static const char *const targets[] = {"x86_64-linux-gnu", "i386-linux-gnu", "s390x-linux-gnu",
                                      "x86_64-w64-mingw32"};

static struct bytes compile_for(const char *target)
{
    struct bytes object;
    ck_assert(file_write("a.c", text_bytes("int used(void); int given(void) { return used(); }")));
    const char *line = text_format("clang --target=%s -fprofile-instr-generate -c a.c", target);
    run_or_abort(text_split(line, ' '));
    ck_assert(file_read("a.o", 1 << 20, &object));
    return object;
}

static struct bytes archive_of(struct bytes object)
{
    struct member members[] = {{"odd", text_bytes("abc")},
                               {"a name of more than 16 bytes.o", object}};
    return archive_write(&(struct archive){.members = members, .count = 2});
}

START_TEST(an_archive_round_trips_with_an_index)
{
    struct bytes object = compile_for(targets[_i]);
    struct archive archive;
    ck_assert(archive_read(archive_of(object), &archive));
    ck_assert_uint_eq(archive.count, 2);
    ck_assert_str_eq(archive.members[1].name, "a name of more than 16 bytes.o");
    ck_assert(bytes_equal(archive.members[1].content, object));
    ck_assert_uint_lt(bytes_find(archive.index, "given"), archive.index.size);
    ck_assert_uint_eq(bytes_find(archive.index, "used"), archive.index.size);
    ck_assert_uint_eq(input_traits(archive_of(object), ".") % INPUT_DIRECT_COUNTERS,
                      INPUT_LLVM_COUNTERS);
}
END_TEST

/* The digests are those of md5sum, for so many letters "a". */
START_TEST(md5_pads_at_every_length)
{
    static const struct {
        size_t length;
        uint64_t prefix;
    } digests[] = {{0, 0x04b2008fd98c1dd4U},
                   {55, 0x22a1f9dfb67217efU},
                   {56, 0xb028f803c78a0c3bU},
                   {64, 0x4971b580d4424801U},
                   {200, 0xf467283bb4307f88U}};
    unsigned char letters[200];
    memset(letters, 'a', sizeof letters);
    for (size_t i = 0; i < COUNT_OF(digests); i++)
        ck_assert_uint_eq(md5_prefix((struct bytes){letters, digests[i].length}),
                          digests[i].prefix);
}
END_TEST

START_TEST(increments_are_found_at_every_offset_and_only_among_the_counters)
{
    static const unsigned char increment[] = {0xf0, 0x48, 0x83, 0x05, 100, 0, 0, 0, 1};
    for (uint32_t offset = 0; offset < 24; offset++) {
        unsigned char bytes[40] = {0};
        uint32_t found = UINT32_MAX;
        memcpy(bytes + offset, increment, sizeof increment);
        int64_t target = offset + (int64_t)sizeof increment + 100;
        struct counted_code code = {bytes, offset + sizeof increment, target - 8, 16};
        ck_assert_uint_eq(pcc_increments_find(&code, &found, 1), 1);
        ck_assert_uint_eq(found, offset);
        code.counter_bytes = 8;
        ck_assert_uint_eq(pcc_increments_find(&code, &found, 1), 0);
        code = (struct counted_code){bytes, offset + sizeof increment - 1, target, 8};
        ck_assert_uint_eq(pcc_increments_find(&code, &found, 1), 0);
    }
}
END_TEST

TCase *binary_tests(void)
{
    TCase *tests = tcase_create("binary");
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, an_archive_round_trips_with_an_index, 0, COUNT_OF(targets));
    tcase_add_test(tests, increments_are_found_at_every_offset_and_only_among_the_counters);
    tcase_add_test(tests, md5_pads_at_every_length);
    return tests;
}
