#include "format/gcda.h"

static uint32_t take_word(struct gcov_reader *reader)
{
    if (reader->end - reader->at < 4) {
        reader->damaged = true;
        return 0;
    }
    reader->at += 4;
    return gcov_reader_word(reader, reader->at - 4);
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

/* The reader is left to end where the summary starts. */
static bool read_last_summary(struct gcov_reader *reader)
{
    bool is_old = reader->header.version == CLANG_VERSION_OLD;
    ptrdiff_t size = is_old ? 28 : 24; /* with the two zero words that end the file */
    reader->damaged = reader->end - reader->at < size;
    if (reader->damaged)
        return false;
    reader->runs = reader->end - (is_old ? 12 : 16);
    reader->header.runs = gcov_word(reader->runs);
    reader->end -= size;
    reader->damaged = gcov_word(reader->end) != (is_old ? TAG_OLD_SUMMARY : TAG_SUMMARY) ||
                      gcov_word(reader->end + 4) != 2U + is_old;
    return !reader->damaged;
}

/* A .gcno goes on with the compiler's folder, for which clang says "." or nothing. */
static bool is_from_clang(const struct gcov_reader *reader, uint32_t magic)
{
    uint32_t version = gcov_as_clang(reader->header.version);
    if (version != CLANG_VERSION_NEW || reader->end - reader->at < 8)
        return version == CLANG_VERSION_OLD;
    return magic == GCDA_MAGIC ? gcov_word(reader->at) == TAG_FUNCTION
                               : !reader->at[4 + (reader->at[4] == '.')];
}

bool pcc_gcov_open(struct gcov_reader *reader, uint32_t magic, const void *file, size_t size)
{
    struct gcov_header *header = &reader->header;
    reader->at = reader->runs = file;
    reader->end = size ? reader->at + size : reader->at;
    reader->damaged = false;
    header->runs = header->sum_max = 0;
    reader->is_turned =
        magic == GCNO_MAGIC && size >= 4 && gcov_word(file) == __builtin_bswap32(magic);
    bool matches = take_word(reader) == magic;
    header->version = take_word(reader);
    header->stamp = take_word(reader);
    if (is_from_clang(reader, magic))
        header->version = gcov_as_clang(header->version);
    header->checksum = gcov_major(header->version) < 12 ? 0 : take_word(reader);
    if (!matches || !gcov_is_known(header->version))
        return false;
    if (magic == GCNO_MAGIC) { /* the compiler's folder, then a flag */
        if (header->version != CLANG_VERSION_OLD)
            take_content(reader,
                         ((uint64_t)take_word(reader) << length_shift(header->version)) + 4);
        return !reader->damaged;
    }
    if (gcov_is_clang(header->version))
        return read_last_summary(reader);
    struct gcov_record summary;
    if (!pcc_gcov_next(reader, &summary) || summary.tag != TAG_SUMMARY || summary.size != 8 ||
        !summary.data)
        return false;
    reader->runs = summary.data;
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
    uint32_t length = (uint32_t)(size >> length_shift(writer->version));
    if (writer->record <= writer->capacity)
        gcov_set_word(writer->data + writer->record - 4, zeros ? 0 - length : length);
}

void pcc_gcda_close_record(struct gcda_writer *writer, bool may_shrink)
{
    bool zeros = may_shrink && !writer->bits && !gcov_is_clang(writer->version);
    set_length(writer, writer->size - writer->record, zeros);
    if (zeros)
        writer->size = writer->record;
}

void pcc_gcda_begin(struct gcda_writer *writer, const struct gcov_header *header)
{
    bool is_clang = gcov_is_clang(header->version);
    writer->size = 0;
    writer->version = header->version;
    writer->runs = header->runs;
    pcc_gcda_add_word(writer, GCDA_MAGIC);
    pcc_gcda_add_word(writer, is_clang ? (header->version & ~0xffU) | '*' : header->version);
    pcc_gcda_add_word(writer, header->stamp);
    if (is_clang)
        return;
    if (gcov_major(header->version) >= 12)
        pcc_gcda_add_word(writer, header->checksum);
    pcc_gcda_open_record(writer, TAG_SUMMARY);
    pcc_gcda_add_word(writer, header->runs);
    pcc_gcda_add_word(writer, header->sum_max);
    pcc_gcda_close_record(writer, false);
}

void pcc_gcda_end(struct gcda_writer *writer)
{
    bool is_old = writer->version == CLANG_VERSION_OLD;
    if (gcov_is_clang(writer->version)) {
        pcc_gcda_open_record(writer, is_old ? TAG_OLD_SUMMARY : TAG_SUMMARY);
        if (is_old)
            pcc_gcda_add_counter(writer, 0);
        pcc_gcda_add_word(writer, writer->runs);
        if (!is_old)
            pcc_gcda_add_word(writer, 0);
        pcc_gcda_close_record(writer, false);
        pcc_gcda_add_word(writer, 0);
    }
    pcc_gcda_add_word(writer, 0);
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
        if (dropped)
            site.total = (int64_t)(0 - (uint64_t)site.total);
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
    struct gcov_record record; /* its tag is 0 after the functions */
};

static bool next_in_function(struct stream *stream)
{
    const struct gcov_reader *reader = stream->reader;
    if ((reader->end - reader->at >= 4 && gcov_word(reader->at) == TAG_LEFT_CALLS) ||
        !pcc_gcov_next(stream->reader, &stream->record))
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

bool pcc_gcda_merge_functions(struct gcda_writer *writer, struct gcov_reader *newer,
                              struct gcov_reader *older)
{
    struct stream one = {newer, {0, 0, NULL}};
    struct stream other = {older, {0, 0, NULL}};
    if (newer->header.version != older->header.version || next_in_function(&one) ||
        next_in_function(&other))
        return false;
    newer->header.runs += older->header.runs;
    newer->header.sum_max += older->header.sum_max;
    pcc_gcda_begin(writer, &newer->header);
    while (one.record.tag && other.record.tag)
        if (!merge_function(writer, &one, &other))
            return false;
    return one.record.tag == other.record.tag && !newer->damaged && !older->damaged;
}

bool pcc_gcda_is_laid_out_alike(const unsigned char *one, const unsigned char *other, size_t size)
{
    struct gcov_reader reader;
    struct gcov_record record;
    if (!pcc_gcov_open(&reader, GCDA_MAGIC, one, size))
        return false;
    for (const unsigned char *head = reader.at; pcc_gcov_next(&reader, &record); head = reader.at)
        if ((record.tag != TAG_FUNCTION && record.tag != gcov_counters_tag(KIND_ARCS)) ||
            gcov_word(other + (head - one)) != record.tag ||
            gcov_word(other + (head - one) + 4) != gcov_word(head + 4))
            return false;
    return !reader.damaged;
}

void pcc_gcda_keep_unwritten(unsigned char *newer, const unsigned char *older, size_t size,
                             size_t written)
{
    struct gcov_reader reader;
    if (!pcc_gcov_open(&reader, GCDA_MAGIC, newer, size))
        return;
    size_t runs = (size_t)(reader.runs - newer);
    for (size_t at = runs; at < runs + 8; at += 4)
        gcov_set_word(newer + at, at < written ? 0 : gcov_word(newer + at) - gcov_word(older + at));
    for (struct gcov_record record; pcc_gcov_next(&reader, &record);) {
        for (size_t i = 0; record.tag != TAG_FUNCTION && record.data && i < record.size / 8; i++) {
            size_t at = (size_t)(record.data - newer) + 8 * i;
            uint64_t torn = gcov_word((at < written ? newer : older) + at) |
                            (uint64_t)gcov_word((at + 4 < written ? newer : older) + at + 4) << 32;
            uint64_t rest = gcov_counter(&record, i) - torn;
            gcov_set_word(newer + at, (uint32_t)rest);
            gcov_set_word(newer + at + 4, (uint32_t)(rest >> 32));
        }
    }
}
