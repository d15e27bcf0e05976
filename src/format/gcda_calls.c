#include "format/gcda_calls.h"

#include "format/calls.h"

enum {
    BUILD_OFFSET = 12,
    MODULE_OFFSET = BUILD_OFFSET + BUILD_DIGITS,
    CALL_BYTES = 20
};

static uint64_t long_word(const unsigned char *at)
{
    return gcov_word(at) | (uint64_t)gcov_word(at + 4) << 32;
}

static bool is_same_text(const char *one, const char *other, size_t most)
{
    size_t at = 0;
    while (at < most && one[at] && one[at] == other[at])
        at++;
    return at == most || one[at] == other[at];
}

bool pcc_gcda_calls_read(const struct gcov_record *record, struct gcda_calls *calls)
{
    const unsigned char *data = record->data;
    if (record->tag != TAG_LEFT_CALLS || !data || record->size < MODULE_OFFSET ||
        gcov_word(data) != GCDA_CALLS_VERSION)
        return false;
    size_t rest = record->size - MODULE_OFFSET;
    size_t module_bytes = gcov_word(data + 8);
    if (!module_bytes || module_bytes % 4 || module_bytes > rest ||
        data[MODULE_OFFSET + module_bytes - 1] || (rest - module_bytes) % CALL_BYTES)
        return false;
    calls->has_gaps = gcov_word(data + 4);
    calls->build = (const char *)data + BUILD_OFFSET;
    calls->module = (const char *)data + MODULE_OFFSET;
    calls->items = data + MODULE_OFFSET + module_bytes;
    calls->count = (rest - module_bytes) / CALL_BYTES;
    return calls->count <= MOST_GCDA_CALLS + 1;
}

struct gcda_call pcc_gcda_call(const struct gcda_calls *calls, size_t index)
{
    const unsigned char *at = calls->items + CALL_BYTES * index;
    return (struct gcda_call){gcov_word(at), long_word(at + 4), (int64_t)long_word(at + 12)};
}

void pcc_gcda_set_call_count(const struct gcda_calls *calls, size_t index, int64_t count)
{
    unsigned char *at = (unsigned char *)calls->items + CALL_BYTES * index;
    gcov_set_word(at + 12, (uint32_t)count);
    gcov_set_word(at + 16, (uint32_t)((uint64_t)count >> 32));
}

/* Fills `size` bytes, with zeros after the text. */
static void add_padded(struct gcda_writer *writer, const char *text, size_t length, size_t size)
{
    for (size_t at = 0; at < size; at += 4) {
        unsigned char word[4];
        for (size_t i = 0; i < 4; i++)
            word[i] = at + i < length ? (unsigned char)text[at + i] : 0;
        pcc_gcda_add_word(writer, gcov_word(word));
    }
}

void pcc_gcda_open_calls(struct gcda_writer *writer, const struct gcda_calls *calls)
{
    size_t length = 0;
    while (calls->module[length])
        length++;
    pcc_gcda_open_record(writer, TAG_LEFT_CALLS);
    pcc_gcda_add_word(writer, GCDA_CALLS_VERSION);
    pcc_gcda_add_word(writer, calls->has_gaps);
    pcc_gcda_add_word(writer, (uint32_t)(length / 4 + 1) * 4);
    add_padded(writer, calls->build, BUILD_DIGITS, BUILD_DIGITS);
    add_padded(writer, calls->module, length, (length / 4 + 1) * 4);
}

void pcc_gcda_add_call(struct gcda_writer *writer, struct gcda_call call)
{
    pcc_gcda_add_word(writer, call.function);
    pcc_gcda_add_counter(writer, call.key);
    pcc_gcda_add_counter(writer, (uint64_t)call.count);
}

bool pcc_gcda_find_calls(struct gcov_reader rest, const char *module, struct gcda_calls *calls)
{
    for (struct gcov_record record; pcc_gcov_next(&rest, &record);)
        if (pcc_gcda_calls_read(&record, calls) && is_same_text(calls->module, module, SIZE_MAX))
            return true;
    return false;
}

static struct gcda_call without_place(struct gcda_call call)
{
    uint64_t count = call.count < 0 ? 0 - (uint64_t)call.count : (uint64_t)call.count;
    bool is_caught = call.key % (1 << CALL_KIND_BITS) == CALL_CAUGHT;
    return (struct gcda_call){call.function, 0, is_caught ? 0 : (int64_t)count};
}

/* `sum` is the open record. */
static void add_up(struct gcda_writer *writer, struct gcda_calls *sum, struct gcda_call call)
{
    if (sum->count >= MOST_GCDA_CALLS) {
        call = without_place(call);
        call.function = ANY_FUNCTION;
    }
    if (writer->size > writer->capacity || !call.count)
        return;
    for (size_t i = 0; i < sum->count; i++) {
        struct gcda_call known = pcc_gcda_call(sum, i);
        if (known.key == call.key && known.function == call.function) {
            pcc_gcda_set_call_count(sum, i,
                                    (int64_t)((uint64_t)known.count + (uint64_t)call.count));
            return;
        }
    }
    pcc_gcda_add_call(writer, call);
    sum->count++;
}

/* `older` may be NULL. */
static void merge_module(struct gcda_writer *writer, const struct gcda_calls *newer,
                         const struct gcda_calls *older)
{
    struct gcda_calls sum;
    sum.has_gaps = newer->has_gaps || (older && older->has_gaps);
    sum.build = newer->build;
    sum.module = newer->module;
    pcc_gcda_open_calls(writer, &sum);
    sum.items = writer->size <= writer->capacity ? writer->data + writer->size : NULL;
    sum.count = newer->count;
    for (size_t i = 0; i < newer->count; i++)
        pcc_gcda_add_call(writer, pcc_gcda_call(newer, i));
    for (size_t i = 0; older && i < older->count; i++)
        add_up(writer, &sum,
               is_same_text(newer->build, older->build, BUILD_DIGITS)
                   ? pcc_gcda_call(older, i)
                   : without_place(pcc_gcda_call(older, i)));
    pcc_gcda_close_record(writer, false);
}

static bool merge_calls(struct gcda_writer *writer, struct gcov_reader newer,
                        struct gcov_reader older)
{
    struct gcov_reader rest = newer;
    struct gcov_record record;
    struct gcda_calls one;
    struct gcda_calls other;
    while (pcc_gcov_next(&rest, &record)) {
        if (!pcc_gcda_calls_read(&record, &one))
            return false;
        merge_module(writer, &one, pcc_gcda_find_calls(older, one.module, &other) ? &other : NULL);
    }
    while (pcc_gcov_next(&older, &record)) {
        if (!pcc_gcda_calls_read(&record, &other))
            return false;
        if (!pcc_gcda_find_calls(newer, other.module, &one))
            merge_module(writer, &other, NULL);
    }
    return !rest.damaged && !older.damaged;
}

bool pcc_gcda_merge(struct gcda_writer *writer, struct gcov_reader newer, struct gcov_reader older)
{
    if (!pcc_gcda_merge_functions(writer, &newer, &older) || !merge_calls(writer, newer, older))
        return false;
    pcc_gcda_end(writer);
    return true;
}
