#include "format/gcda.h"

static uint32_t take_word(struct gcov_reader *reader)
{
    if (reader->end - reader->at < 4) {
        reader->damaged = true;
        return 0;
    }
    reader->at += 4;
    return gcov_word(reader->at - 4);
}

static const unsigned char *take_content(struct gcov_reader *reader, uint64_t size)
{
    reader->damaged |= size > (uint64_t)(reader->end - reader->at);
    const unsigned char *content = reader->at;
    reader->at += reader->damaged ? 0 : size;
    return content;
}

static unsigned length_shift(uint32_t version)
{
    return gcov_major(version) < 12 ? 2 : 0;
}

bool pcc_gcov_open(struct gcov_reader *reader, uint32_t magic, const void *file, size_t size)
{
    struct gcov_header *header = &reader->header;
    reader->at = file;
    reader->end = size ? reader->at + size : reader->at;
    reader->damaged = false;
    header->runs = header->sum_max = 0;
    bool matches = take_word(reader) == magic;
    header->version = take_word(reader);
    header->stamp = take_word(reader);
    header->checksum = gcov_major(header->version) < 12 ? 0 : take_word(reader);
    if (!matches || !gcov_is_known(header->version))
        return false;
    if (magic == GCNO_MAGIC) { /* the compiler's folder, then a flag */
        take_content(reader, ((uint64_t)take_word(reader) << length_shift(header->version)) + 4);
        return !reader->damaged;
    }
    struct gcov_record summary;
    if (!pcc_gcov_next(reader, &summary) || summary.tag != TAG_SUMMARY || summary.size != 8 ||
        !summary.data)
        return false;
    header->runs = gcov_word(summary.data);
    header->sum_max = gcov_word(summary.data + 4);
    return true;
}

bool pcc_gcov_next(struct gcov_reader *reader, struct gcov_record *record)
{
    record->tag = reader->at == reader->end ? 0 : take_word(reader);
    if (!record->tag) {
        reader->at = reader->end;
        return false;
    }
    uint32_t length = take_word(reader);
    bool zeros = length >> 31;
    uint64_t size = (uint64_t)(zeros ? 0 - length : length) << length_shift(reader->header.version);
    reader->damaged |= size >> 31 != 0;
    record->size = (size_t)size;
    record->data = zeros ? NULL : take_content(reader, size);
    return !reader->damaged;
}

void pcc_gcda_add_word(struct gcda_writer *writer, uint32_t word)
{
    if (writer->size + 4 <= writer->capacity)
        gcov_set_word(writer->data + writer->size, word);
    writer->size += 4;
}

void pcc_gcda_add_counter(struct gcda_writer *writer, uint64_t counter)
{
    pcc_gcda_add_word(writer, (uint32_t)counter);
    pcc_gcda_add_word(writer, (uint32_t)(counter >> 32));
    writer->bits |= counter;
}

void pcc_gcda_open_record(struct gcda_writer *writer, uint32_t tag)
{
    pcc_gcda_add_word(writer, tag);
    pcc_gcda_add_word(writer, 0);
    writer->record = writer->size;
    writer->bits = 0;
}

static void set_length(struct gcda_writer *writer, size_t size, bool zeros)
{
    uint32_t length = (uint32_t)(size >> writer->length_shift);
    if (writer->record <= writer->capacity)
        gcov_set_word(writer->data + writer->record - 4, zeros ? 0 - length : length);
}

void pcc_gcda_close_record(struct gcda_writer *writer, bool may_shrink)
{
    bool zeros = may_shrink && !writer->bits;
    set_length(writer, writer->size - writer->record, zeros);
    if (zeros)
        writer->size = writer->record;
}

void pcc_gcda_begin(struct gcda_writer *writer, const struct gcov_header *header)
{
    writer->size = 0;
    writer->length_shift = length_shift(header->version);
    pcc_gcda_add_word(writer, GCDA_MAGIC);
    pcc_gcda_add_word(writer, header->version);
    pcc_gcda_add_word(writer, header->stamp);
    if (gcov_major(header->version) >= 12)
        pcc_gcda_add_word(writer, header->checksum);
    pcc_gcda_open_record(writer, TAG_SUMMARY);
    pcc_gcda_add_word(writer, header->runs);
    pcc_gcda_add_word(writer, header->sum_max);
    pcc_gcda_close_record(writer, false);
}

void pcc_gcda_add_site(struct gcda_writer *writer, const struct site *site)
{
    pcc_gcda_add_counter(writer, (uint64_t)site->total);
    pcc_gcda_add_counter(writer, (uint64_t)site->used);
    for (int64_t i = 0; i < site->used; i++) {
        pcc_gcda_add_counter(writer, (uint64_t)site->slots[i].value);
        pcc_gcda_add_counter(writer, (uint64_t)site->slots[i].count);
    }
}

static void copy_record(struct gcda_writer *writer, const struct gcov_record *record)
{
    pcc_gcda_open_record(writer, record->tag);
    for (size_t at = 0; record->data && at + 4 <= record->size; at += 4)
        pcc_gcda_add_word(writer, gcov_word(record->data + at));
    set_length(writer, record->size, !record->data);
}

/* Adds the site at *index in a record to `site`, and moves past it. */
static bool absorb_site(struct site *site, const struct gcov_record *record, size_t *index,
                        bool *dropped)
{
    size_t left = record->size / 8 - *index;
    uint64_t used = left < 2 ? UINT64_MAX : gcov_counter(record, *index + 1);
    if (left < 2 || used > (left - 2) / 2)
        return false;
    uint64_t total = gcov_counter(record, *index);
    *dropped |= total >> 63;
    site->total = (int64_t)((uint64_t)site->total + (total >> 63 ? 0 - total : total));
    for (*index += 2; used > 0; used--, *index += 2)
        *dropped |=
            site_add(site, (int64_t)gcov_counter(record, *index), gcov_counter(record, *index + 1));
    return true;
}

static bool merge_sites(struct gcda_writer *writer, const struct gcov_record *newer,
                        const struct gcov_record *older)
{
    size_t in_newer = 0;
    size_t in_older = 0;
    while (in_newer < newer->size / 8) {
        struct site site;
        bool dropped = false;
        site.total = site.used = 0;
        if (!absorb_site(&site, newer, &in_newer, &dropped) ||
            !absorb_site(&site, older, &in_older, &dropped))
            return false;
        site.total = dropped ? (int64_t)(0 - (uint64_t)site.total) : site.total;
        pcc_gcda_add_site(writer, &site);
    }
    pcc_gcda_close_record(writer, false);
    return in_older == older->size / 8;
}

static bool merge_counters(struct gcda_writer *writer, const struct gcov_record *newer,
                           const struct gcov_record *older)
{
    unsigned kind = (newer->tag - TAG_FIRST_COUNTERS) >> 17;
    if (kind >= GCOV_KINDS || newer->tag != gcov_counters_tag(kind) || newer->size % 8)
        return false;
    enum combining way = gcov_combining(kind);
    if (way != BY_VALUE && newer->size != older->size)
        return false;
    if (!newer->data || !older->data) {
        copy_record(writer, newer->data ? newer : older);
        return true;
    }
    pcc_gcda_open_record(writer, newer->tag);
    if (way == BY_VALUE)
        return merge_sites(writer, newer, older);
    for (size_t i = 0; i < newer->size / 8; i++) {
        uint64_t one = gcov_counter(newer, i);
        uint64_t other = gcov_counter(older, i);
        uint64_t earliest = one - 1 < other - 1 ? one : other; /* 0 means never */
        pcc_gcda_add_counter(writer, way == BY_SUM    ? one + other
                                     : way == BY_BITS ? one | other
                                                      : earliest);
    }
    pcc_gcda_close_record(writer, true);
    return true;
}

struct stream {
    struct gcov_reader *reader;
    struct gcov_record record; /* its tag is 0 at the end */
};

static bool next_in_function(struct stream *stream)
{
    if (!pcc_gcov_next(stream->reader, &stream->record))
        stream->record.tag = 0;
    return stream->record.tag && stream->record.tag != TAG_FUNCTION;
}

static bool merge_function(struct gcda_writer *writer, struct stream *newer, struct stream *older)
{
    if (!newer->record.data || !older->record.data)
        return false;
    /* An empty record stands for an inline function that this link took from another unit. */
    if (!newer->record.size || !older->record.size) {
        struct stream *present = newer->record.size ? newer : older;
        do
            copy_record(writer, &present->record);
        while (next_in_function(present));
        return !next_in_function(present == newer ? older : newer);
    }
    if (newer->record.size != 12 || older->record.size != 12)
        return false;
    for (size_t at = 0; at < 12; at += 4)
        if (gcov_word(newer->record.data + at) != gcov_word(older->record.data + at))
            return false;
    copy_record(writer, &newer->record);
    for (;;) {
        bool more = next_in_function(newer);
        next_in_function(older);
        if (!more || newer->record.tag != older->record.tag)
            return newer->record.tag == older->record.tag;
        if (!merge_counters(writer, &newer->record, &older->record))
            return false;
    }
}

bool pcc_gcda_merge(struct gcda_writer *writer, struct gcov_reader newer, struct gcov_reader older)
{
    struct stream one = {&newer, {0, 0, NULL}};
    struct stream other = {&older, {0, 0, NULL}};
    if (newer.header.version != older.header.version || next_in_function(&one) ||
        next_in_function(&other))
        return false;
    newer.header.runs += older.header.runs;
    newer.header.sum_max += older.header.sum_max;
    pcc_gcda_begin(writer, &newer.header);
    while (one.record.tag && other.record.tag)
        if (!merge_function(writer, &one, &other))
            return false;
    pcc_gcda_add_word(writer, 0);
    return one.record.tag == other.record.tag && !newer.damaged && !older.damaged;
}
