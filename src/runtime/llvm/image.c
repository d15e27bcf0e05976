#include "runtime/llvm/image.h"

#include "format/hash.h"
#include "os/os.h"
#include "runtime/llvm/values.h"
#include "runtime/process/module.h"

struct pcc_image pcc_image;

static size_t header_bytes(void)
{
    return 8 * (size_t)profraw_word(PROFCC_RAW_FORMAT, FIELD_COUNT);
}

/* From format 8 on, a reader takes a record's pointer less the header's delta, and lowers the delta
 * by one record each time. Starting it high keeps the sum positive, as 32-bit readers need. */
static inline uintptr_t pointer_delta(size_t index)
{
    return PROFCC_RAW_FORMAT >= 8 ? pcc_sections.records.size - index * sizeof(struct record) : 0;
}

/* A record as the file has it: the same wherever the module is loaded. */
static inline void export_record(struct record *out, const struct record *in, size_t index)
{
    out->name_hash = in->name_hash;
    out->structure_hash = in->structure_hash;
    out->counters = record_offset(in, in->counters, &pcc_sections.counters) + pointer_delta(index);
    out->function = value_of_function(in, index);
    out->counter_count = in->counter_count;
    for (int kind = 0; kind < VALUE_KINDS; kind++)
        out->sites[kind] = in->sites[kind];
#if PROFCC_RAW_FORMAT >= 9
    out->bitmap_bytes = in->bitmap_bytes;
    out->bitmap = 0;
    if (in->bitmap_bytes)
        out->bitmap = record_offset(in, in->bitmap, &pcc_sections.bitmap) + pointer_delta(index);
#endif
}

static bool fills_pages(const struct range *section, size_t page)
{
    return !section->size || (((uintptr_t)section->start | section->size) & (page - 1)) == 0;
}

/* PGO is not corrected, and marks cannot be. */
static size_t wanted_call_slots(void)
{
    enum {
        FEWEST = 384,
        MOST = 32768,
        FOR_EACH_FUNCTION = 3
    };
    size_t slots = FEWEST + FOR_EACH_FUNCTION * pcc_image.record_count;
    if (!PCC_CAN_RECORD_CALLS || pcc_image.version & (PROFRAW_PGO | PROFRAW_BYTE_COUNTERS))
        return 0;
    return slots < MOST ? slots : MOST;
}

static void place_parts(size_t value_bytes)
{
    struct pcc_image *image = &pcc_image;
    const struct pcc_sections *sections = &pcc_sections;
    size_t page = pcc_page_size();
    image->isolated = PCC_MAPS_IN_PLACE && fills_pages(&sections->counters, page) &&
                      fills_pages(&sections->bitmap, page);
    image->records = header_bytes();
    if (pcc_module.build_id_size)
        image->records += 8 + padded(pcc_module.build_id_size);
    image->note = image->records + image->record_count * sizeof(struct record);
    image->calls = image->note + sizeof(struct profile_note);
    image->counters = (size_t)pcc_round_up(
        image->calls + wanted_call_slots() * sizeof(struct call_slot), image->isolated ? page : 64);
    image->call_slots =
        wanted_call_slots() ? (image->counters - image->calls) / sizeof(struct call_slot) : 0;
    image->bitmap = image->counters + padded(sections->counters.size);
    image->names = image->bitmap + padded(sections->bitmap.size);
    image->vtables = image->names + padded(sections->names.size);
    image->vtable_names = image->vtables + padded(sections->vtables.size);
    image->values = image->vtable_names + padded(sections->vtable_names.size);
    image->values_end = image->values + value_bytes;
    image->size = (size_t)pcc_round_up(image->values_end, page);
}

/* The top bit is set if the record's counters start before their section, or end after it. */
static inline uint64_t overrun(const struct record *record, uint64_t counter_size)
{
    uint64_t offset = record_offset(record, record->counters, &pcc_sections.counters);
    return offset | (pcc_sections.counters.size - offset - counter_size * record->counter_count);
}

/* Which functions the loader bound elsewhere is part of a segment's content, if it has values. */
static uint64_t hash_functions(uint64_t hash)
{
    size_t index = 0;
    for (struct record *record = NULL; (record = next_record(record)); index++)
        hash = hash_number(hash, value_of_function(record, index));
    return hash;
}

/* Every start-up makes this pass over the records, and no other unless there are value sites. */
bool pcc_image_measure(void)
{
    struct pcc_image *image = &pcc_image;
    image->version = pcc_sections.version ? pcc_sections.version : PROFCC_RAW_FORMAT;
    if ((image->version & PROFRAW_FORMAT_MASK) != PROFCC_RAW_FORMAT)
        return false;
    uint64_t hash = 0;
    size_t count = 0;
    uint64_t counter_size = counter_bytes(1);
    uint64_t overruns = 0;
    unsigned sites = 0;
    for (struct record *record = NULL; (record = next_record(record)); count++) {
        overruns |= overrun(record, counter_size);
        hash = hash * 0x100000001b3U + record->name_hash + 3 * record->structure_hash +
               record->counter_count;
        sites |= any_sites(record);
    }
    if (overruns >> 63)
        return false;
    size_t value_bytes = 0;
    for (struct record *record = NULL; sites && (record = next_record(record));)
        value_bytes += value_block_bytes(record);
    image->record_count = count;
    place_parts(value_bytes);
    uint64_t facts[] = {pcc_module_fingerprint(),
                        value_bytes ? hash_functions(hash) : hash,
                        image->version,
                        OWN_MAGIC,
                        image->counters,
                        image->values,
                        image->size};
    image->signature = 0;
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        image->signature = hash_number(image->signature, facts[i]);
    if (value_bytes)
        pcc_values_prepare();
    return true;
}

static void write_header(char *to, const uint64_t fields[FIELD_COUNT])
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (profraw_has_field(PROFCC_RAW_FORMAT, field)) {
            pcc_copy(to, &fields[field], 8);
            to += 8;
        }
    }
}

static void start_header(uint64_t fields[FIELD_COUNT])
{
    pcc_fill(fields, 0, HEADER_MAX_BYTES);
    fields[FIELD_MAGIC] = OWN_MAGIC;
    fields[FIELD_VERSION] = pcc_image.version;
    fields[FIELD_LAST_VALUE_KIND] = VALUE_KINDS - 1;
}

static size_t vtable_count(void)
{
    return padded(pcc_sections.vtables.size) / sizeof(struct vtable_record);
}

static void write_own_header(char *to)
{
    const struct pcc_image *image = &pcc_image;
    const struct pcc_sections *sections = &pcc_sections;
    uint64_t fields[FIELD_COUNT];
    start_header(fields);
    fields[FIELD_BINARY_ID_BYTES] = image->records - header_bytes();
    fields[FIELD_RECORDS] = image->record_count;
    fields[FIELD_PADDING_BEFORE_COUNTERS] = image->counters - image->note;
    fields[FIELD_COUNTERS] = sections->counters.size / counter_bytes(1);
    fields[FIELD_PADDING_AFTER_COUNTERS] =
        image->bitmap - image->counters - counter_bytes(fields[FIELD_COUNTERS]);
    fields[FIELD_BITMAP_BYTES] = sections->bitmap.size;
    fields[FIELD_PADDING_AFTER_BITMAP] = image->names - image->bitmap - sections->bitmap.size;
    fields[FIELD_NAME_BYTES] = sections->names.size;
    fields[FIELD_COUNTERS_DELTA] = fields[FIELD_BITMAP_DELTA] = pointer_delta(0);
    fields[FIELD_VTABLES] = vtable_count();
    fields[FIELD_VTABLE_NAME_BYTES] = sections->vtable_names.size;
    write_header(to, fields);
}

static void write_note(struct profile_note *note)
{
    static struct pcc_text path;
    _Static_assert(sizeof path.bytes <= sizeof note->module, "a path fits in the note");
    _Static_assert(sizeof PROFCC_COMPILER <= sizeof note->compiler, "so does the compiler");
    note->magic = NOTE_MAGIC;
    note->version = NOTE_VERSION;
    note->segment_bytes = pcc_image.size;
    note->signature = pcc_image.signature;
    note->creator = pcc_process_identity();
    note->call_slots = pcc_image.call_slots;
    pcc_copy(note->compiler, PROFCC_COMPILER, sizeof PROFCC_COMPILER);
    pcc_module_path(&path);
    pcc_copy(note->module, path.bytes, path.length);
}

static void write_vtables(char *segment)
{
    struct vtable_record *vtables = (void *)(segment + pcc_image.vtables);
    pcc_copy(vtables, pcc_sections.vtables.start, pcc_sections.vtables.size);
    for (size_t i = 0; i < vtable_count(); i++) {
        vtables[i].address -= pcc_module.start;
        if (vtables[i].address >= pcc_module.size) /* another module's copy is in use */
            vtables[i].address = pcc_module.size;
    }
    pcc_copy(segment + pcc_image.vtable_names, pcc_sections.vtable_names.start,
             pcc_sections.vtable_names.size);
}

void pcc_image_write_counts(char *segment)
{
    if (has_byte_counters()) /* these are cleared when their code runs */
        pcc_fill(segment + pcc_image.counters, 0xff, pcc_sections.counters.size);
    for (struct record *record = NULL;
         pcc_image.values_end > pcc_image.values && (record = next_record(record));)
        pcc_values_write(segment, record);
}

void pcc_image_write(char *segment)
{
    const struct pcc_image *image = &pcc_image;
    write_own_header(segment);
    if (pcc_module.build_id_size) {
        uint64_t length = pcc_module.build_id_size;
        pcc_copy(segment + header_bytes(), &length, 8);
        pcc_copy(segment + header_bytes() + 8, pcc_module.build_id, pcc_module.build_id_size);
    }
    struct record *exported = (void *)(segment + image->records);
    size_t index = 0;
    for (struct record *record = NULL; (record = next_record(record)); index++)
        export_record(&exported[index], record, index);
    write_note(image_note(segment));
    pcc_image_write_counts(segment);
    pcc_copy(segment + image->names, pcc_sections.names.start, pcc_sections.names.size);
    write_vtables(segment);
}

char *pcc_image_blank(void)
{
    char *segment = pcc_allocate(pcc_image.size);
    if (segment)
        pcc_image_write(segment);
    return segment;
}

static bool records_are_intact(const char *segment, size_t first, size_t count)
{
    const struct record *stored = (const void *)(segment + pcc_image.records);
    /* Only where the linker left no gaps can the walk start in the middle. */
    bool dense = padded(pcc_sections.records.size) == pcc_image.record_count * sizeof *stored;
    size_t index = dense ? first : 0;
    struct record *record =
        index ? (struct record *)(void *)pcc_sections.records.start + index - 1 : NULL;
    for (; index < first + count && (record = next_record(record)); index++) {
        struct record expected;
        export_record(&expected, record, index);
        if (index >= first && (expected.name_hash != stored[index].name_hash ||
                               expected.structure_hash != stored[index].structure_hash ||
                               expected.counters != stored[index].counters ||
                               expected.counter_count != stored[index].counter_count))
            return false;
    }
    return true;
}

/* The start of the stretch of `window` items, out of `total`, that has its turn. */
static size_t turn_start(size_t turn, size_t total, size_t window)
{
    return turn % (total / window + 1) * window;
}

bool pcc_image_is_intact(const char *segment, bool thorough)
{
    enum {
        RECORD_WINDOW = 2048,
        NAME_WINDOW = 32768
    };
    char header[HEADER_MAX_BYTES];
    write_own_header(header);
    if (!pcc_same(segment, header, header_bytes()))
        return false;
    if (!thorough)
        return true;
    /* Reading all of a large profile would double the start-up time, so runs take turns. */
    size_t turn = (size_t)image_note((char *)segment)->runs_started;
    size_t names = pcc_sections.names.size;
    size_t name = turn_start(turn, names, NAME_WINDOW);
    return records_are_intact(segment, turn_start(turn, pcc_image.record_count, RECORD_WINDOW),
                              RECORD_WINDOW) &&
           pcc_same(segment + pcc_image.names + name, pcc_sections.names.start + name,
                    names - name < NAME_WINDOW ? names - name : NAME_WINDOW);
}

/* A reader skips as many bytes as a value block says that it has, whatever they hold. */
void pcc_image_write_placeholder(char *to, size_t extent)
{
    enum {
        COUNTER_BYTES = 16,
        NAME_BYTES = 2 + sizeof PLACEHOLDER_NAME - 1
    };
    uint64_t fields[FIELD_COUNT];
    start_header(fields);
    fields[FIELD_RECORDS] = 1;
    fields[FIELD_COUNTERS] = COUNTER_BYTES / counter_bytes(1);
    fields[FIELD_NAME_BYTES] = NAME_BYTES;
    pcc_fill(to, 0, PLACEHOLDER_BYTES);
    write_header(to, fields);

    struct record *record = (void *)(to + header_bytes());
    record->name_hash = PLACEHOLDER_NAME_HASH;
    record->counter_count = (uint32_t)fields[FIELD_COUNTERS];
    record->sites[VALUE_CALL_TARGET] = 1;
    char *counters = (char *)(record + 1);
    pcc_fill(counters, has_byte_counters() ? 0xff : 0, COUNTER_BYTES);
    char *names = counters + COUNTER_BYTES;
    names[0] = NAME_BYTES - 2; /* its length, then 0 for "not compressed" */
    pcc_copy(names + 2, PLACEHOLDER_NAME, NAME_BYTES - 2);
    char *block = names + padded(NAME_BYTES);
    uint32_t block_bytes = (uint32_t)(extent - (size_t)(block - to));
    pcc_copy(block, &block_bytes, sizeof block_bytes);
}

bool pcc_image_is_placeholder(const char *start)
{
    const struct record *record = (const void *)(start + header_bytes());
    return header_field(start, FIELD_BINARY_ID_BYTES) == 0 &&
           record->name_hash == PLACEHOLDER_NAME_HASH;
}
