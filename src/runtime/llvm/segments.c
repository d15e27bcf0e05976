#include "runtime/llvm/segments.h"

#include "runtime/llvm/image.h"

static union {
    uint64_t aligned;
    char bytes[PLACEHOLDER_BYTES];
} opening;

static bool is_blank(void)
{
    for (size_t i = 0; i < sizeof opening; i++)
        if (opening.bytes[i])
            return false;
    return true;
}

static enum segment_kind read_note(const struct pcc_file *file, struct segment *segment)
{
    static struct profile_note note;
    uint64_t room = file->size - segment->offset;
    uint64_t ids = header_field(&opening, FIELD_BINARY_ID_BYTES);
    uint64_t records = header_field(&opening, FIELD_RECORDS);
    uint64_t at = 8 * (uint64_t)profraw_word(PROFCC_RAW_FORMAT, FIELD_COUNT) + ids +
                  records * sizeof(struct record);
    if (ids > room || records > room || at > room)
        return SEGMENT_DAMAGED;
    if (!pcc_read(file, segment->offset + at, &note, offsetof(struct profile_note, compiler)) ||
        note.magic != NOTE_MAGIC)
        return SEGMENT_FOREIGN;
    if (note.segment_bytes <= at || note.segment_bytes > room)
        return SEGMENT_DAMAGED;
    segment->size = note.segment_bytes;
    segment->writer = note.writer;
    segment->note = segment->offset + at;
    if (header_field(&opening, FIELD_VERSION) != pcc_image.version ||
        segment->size & (pcc_page_size() - 1))
        return SEGMENT_FOREIGN;
    if (note.signature != pcc_image.signature)
        return SEGMENT_OTHER;
    return segment->size == pcc_image.size ? SEGMENT_OWN : SEGMENT_DAMAGED;
}

static enum segment_kind identify(const struct pcc_file *file, struct segment *segment)
{
    uint64_t room = file->size - segment->offset;
    pcc_fill(&opening, 0, sizeof opening);
    if (!pcc_read(file, segment->offset, &opening,
                  room < sizeof opening ? (size_t)room : sizeof opening))
        return SEGMENT_DAMAGED;
    /* Zeros or a placeholder are what a writer that was killed while appending leaves behind. */
    if (is_blank())
        return segment->offset || !room ? SEGMENT_END : SEGMENT_DAMAGED;
    uint64_t magic = header_field(&opening, FIELD_MAGIC);
    uint64_t format = header_field(&opening, FIELD_VERSION) & PROFRAW_FORMAT_MASK;
    if (magic != PROFRAW_MAGIC_64 && magic != PROFRAW_MAGIC_32)
        return SEGMENT_DAMAGED;
    if (magic != OWN_MAGIC || format != PROFCC_RAW_FORMAT || segment->lock == PCC_LOCK_COUNT)
        return SEGMENT_FOREIGN;
    return pcc_image_is_placeholder(opening.bytes) ? SEGMENT_END : read_note(file, segment);
}

void pcc_segment_first(const struct pcc_file *file, struct segment *segment)
{
    segment->offset = segment->size = segment->writer = 0;
    segment->lock = LOCK_FIRST_SEGMENT;
    segment->kind = identify(file, segment);
}

void pcc_segment_next(const struct pcc_file *file, struct segment *segment)
{
    segment->offset += segment->size;
    segment->size = segment->writer = 0;
    segment->lock++;
    segment->kind = identify(file, segment);
}

int pcc_segment_create(const char *path, uint64_t writer)
{
    char *image = pcc_image_blank();
    if (!image)
        return PCC_NO_MEMORY;
    image_note(image)->writer = writer;
    int error = pcc_create(path, image, pcc_image.size);
    if (pcc_error_kind(error) == PCC_MISSING) {
        pcc_make_folders(path);
        error = pcc_create(path, image, pcc_image.size);
    }
    pcc_free(image, pcc_image.size);
    return error;
}

static int write_placeholder(const struct pcc_file *file, uint64_t offset, size_t extent)
{
    pcc_image_write_placeholder(opening.bytes, extent);
    return pcc_write(file, offset, &opening, sizeof opening);
}

/* Readers accept zeros after a profile, but not half of another. So reserve the room with zeros,
 * cover it with a placeholder, write the body under that cover, and then put the real start in
 * its place. The small writes lie within one page, and a kill cannot tear those. */
static int write_under_cover(const struct pcc_file *file, uint64_t offset, char *image)
{
    size_t size = pcc_image.size;
    uint64_t end = offset + size > file->size ? offset + size : file->size;
    int error = file->size ? 0 : write_placeholder(file, 0, PLACEHOLDER_BYTES);
    for (uint64_t at = offset + PLACEHOLDER_BYTES; at < end && !error; at += size)
        error = pcc_write(file, at, image, end - at < size ? (size_t)(end - at) : size);
    if (error)
        return error;
    pcc_image_write(image);
    error = write_placeholder(file, offset, size);
    if (!error)
        error = pcc_write(file, offset + PLACEHOLDER_BYTES, image + PLACEHOLDER_BYTES,
                          size - PLACEHOLDER_BYTES);
    return error ? error : pcc_write(file, offset, image, PLACEHOLDER_BYTES);
}

int pcc_segment_append(struct pcc_file *file, const struct segment *end)
{
    char *image = pcc_allocate(pcc_image.size);
    if (!image)
        return PCC_NO_MEMORY;
    int error = write_under_cover(file, end->offset, image);
    pcc_free(image, pcc_image.size);
    if (!error && file->size < end->offset + pcc_image.size)
        file->size = end->offset + pcc_image.size;
    return error;
}
