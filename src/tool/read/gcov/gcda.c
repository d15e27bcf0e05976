#include "tool/read/gcov/gcda.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "binary/gcno.h"
#include "format/flow.h"
#include "format/gcda_calls.h"

#include <string.h>

static struct gcov_reader open_counts(struct bytes counts)
{
    struct gcov_reader reader;
    if (!pcc_gcov_open(&reader, GCDA_MAGIC, counts.data, counts.size))
        reader.damaged = true;
    return reader;
}

static unsigned char *make_private(struct bytes *counts)
{
    unsigned char *copy = (void *)text_copy((const char *)counts->data, counts->size);
    counts->data = copy;
    return copy;
}

bool gcda_has_magic(struct bytes file)
{
    return bytes_start_with(file, "adcg") || bytes_start_with(file, "gcda");
}

const char *gcda_check(struct bytes *file)
{
    if (!gcda_has_magic(*file))
        return file->size ? "this is not a .gcda file" : "the file is empty";
    unsigned char *turned = gcov_word(file->data) == GCDA_MAGIC ? NULL : make_private(file);
    for (size_t at = 0; turned && at + 4 <= file->size; at += 4)
        gcov_set_word(turned + at, __builtin_bswap32(gcov_word(turned + at)));
    struct gcov_reader reader = open_counts(*file);
    if (file->size >= 8 && !gcov_is_known(reader.header.version))
        return gcov_version_problem(reader.header.version);
    const unsigned char *last = reader.at;
    for (struct gcov_record record; !reader.damaged && pcc_gcov_next(&reader, &record);) {
        last = reader.at;
        if (record.tag == TAG_LEFT_CALLS && !pcc_gcda_calls_read(&record, &(struct gcda_calls){0}))
            return "its record of left calls is damaged, or from a later version of profcc";
    }
    return reader.damaged || last + (gcov_is_clang(reader.header.version) ? 0 : 4) != reader.end
               ? "the file is cut short or damaged"
               : NULL;
}

struct gcov_header gcda_header(struct bytes counts)
{
    return open_counts(counts).header;
}

bool gcda_add(struct bytes *sum, struct bytes more)
{
    if (!sum->size) {
        *sum = more;
        return true;
    }
    struct gcda_writer writer = {.capacity = sum->size + more.size};
    writer.data = arena_allocate(writer.capacity, 1);
    struct gcov_reader newer = open_counts(more);
    struct gcov_reader older = open_counts(*sum);
    if (!gcda_may_add(&newer.header, &older.header) || !pcc_gcda_merge(&writer, newer, older) ||
        writer.size > writer.capacity)
        return false;
    *sum = (struct bytes){writer.data, writer.size};
    return true;
}

/* Moves to the next function, and gives its arcs; their size is 0 if it has none. */
static bool next_arcs(struct gcov_reader *reader, struct gcov_record *arcs)
{
    while (pcc_gcov_next(reader, arcs)) {
        if (arcs->tag == gcov_counters_tag(KIND_ARCS) || (arcs->tag == TAG_FUNCTION && !arcs->size))
            return true;
    }
    return false;
}

/* Those of a module that has been linked anew have lost their places, and stay. */
static void subtract_calls(struct bytes counts, struct bytes earlier)
{
    struct gcov_reader reader = open_counts(counts);
    struct gcda_calls now;
    struct gcda_calls then;
    for (struct gcov_record record; pcc_gcov_next(&reader, &record);) {
        if (!pcc_gcda_calls_read(&record, &now) ||
            !pcc_gcda_find_calls(open_counts(earlier), now.module, &then))
            continue;
        bool is_same_build = memcmp(now.build, then.build, BUILD_DIGITS) == 0;
        for (size_t i = 0; i < now.count; i++) {
            struct gcda_call call = pcc_gcda_call(&now, i);
            for (size_t j = 0; j < then.count && (is_same_build || !call.key); j++) {
                struct gcda_call old = pcc_gcda_call(&then, j);
                if (old.key == call.key && old.function == call.function)
                    pcc_gcda_set_call_count(&now, i,
                                            (int64_t)((uint64_t)call.count - (uint64_t)old.count));
            }
        }
    }
}

/* A bit cannot show that it has been set again, so only the new ones are left. */
static void subtract_conditions(struct bytes counts, struct bytes earlier)
{
    struct gcov_reader now = open_counts(counts);
    struct gcov_reader then = open_counts(earlier);
    struct gcov_record after = {0};
    for (struct gcov_record before; pcc_gcov_next(&then, &before);) {
        if (before.tag != gcov_counters_tag(KIND_CONDITIONS))
            continue;
        while (pcc_gcov_next(&now, &after) && after.tag != before.tag)
            continue;
        for (size_t i = 0; after.tag == before.tag && before.data && after.data &&
                           i < before.size && i < after.size;
             i++)
            ((unsigned char *)after.data)[i] &= (unsigned char)~before.data[i];
    }
}

bool gcda_subtract(struct bytes *counts, struct bytes earlier)
{
    make_private(counts);
    subtract_calls(*counts, earlier);
    subtract_conditions(*counts, earlier);
    struct gcov_reader now = open_counts(*counts);
    struct gcov_reader then = open_counts(earlier);
    struct gcov_record after;
    for (struct gcov_record before; next_arcs(&then, &before);) {
        if (!next_arcs(&now, &after) || (before.size && before.size != after.size) ||
            (before.size && before.data && !after.data))
            return false;
        for (size_t i = 0; before.data && i < before.size / 8; i++) {
            uint64_t higher = gcov_counter(&after, i);
            uint64_t lower = gcov_counter(&before, i);
            if (lower && !higher) /* threads that race can set a counter back, but not to nothing */
                return false;
            uint64_t growth = higher > lower ? higher - lower : 0;
            gcov_set_word((unsigned char *)after.data + 8 * i, (uint32_t)growth);
            gcov_set_word((unsigned char *)after.data + 8 * i + 4, (uint32_t)(growth >> 32));
        }
    }
    return now.header.runs >= then.header.runs;
}

void gcda_repair(struct bytes *counts, struct bytes gcno)
{
    if (gcov_is_clang(gcda_header(*counts).version))
        return;
    unsigned char *data = make_private(counts);
    struct arena_mark mark = arena_mark();
    pcc_flow_repair(data, counts->size, gcno.data, gcno.size,
                    arena_allocate(pcc_flow_scratch_size(gcno.size), 1));
    arena_release(mark);
}

void gcda_tally_functions(struct bytes counts, size_t *reached, size_t *total)
{
    struct gcov_reader reader = open_counts(counts);
    for (struct gcov_record arcs; next_arcs(&reader, &arcs);) {
        uint64_t bits = 0;
        for (size_t i = 0; arcs.data && i < arcs.size / 8; i++)
            bits |= gcov_counter(&arcs, i);
        *reached += bits != 0;
        *total += arcs.tag != TAG_FUNCTION;
    }
}
