/* A match of bytes may lie across two instructions: `mov %esi, %eax` ends in the lock prefix's
 * byte, and a plain increment may follow it. So each function with a match is decoded from its
 * start, which the unwind table or the symbols give, and has to come out exactly at its end. */
#include "binary/proof.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "binary/x86.h"
#include "format/sections.h"

#include <string.h>

enum {
    ELF_MACHINE = 18, /* offset in the file's header */
    MACHINE_X86_64 = 62,
    SECTION_NOTE = 7,
    SECTION_DYNAMIC_SYMBOLS = 11,
    FLAG_CODE = 4,
    SYMBOL_BYTES = 24,
    SYMBOL_FUNCTION = 2,
    CALL_OR_JUMP = 0xe8,
    NOTE_HEADER_BYTES = 20 /* with our name */
};

#define FIELD(name) offsetof(struct increment_proof, name)

struct prover {
    const struct object *object;
    uint64_t address; /* of the code */
    struct counted_code code;
    uint32_t *offsets;
    bool *is_proved;
    size_t count, proved_count;
    uint64_t bare_fork; /* where a static program has _Fork, in the code */
    bool is_static, has_hazard;
};

struct bytes proof_find(const struct object *object)
{
    static const char header[NOTE_HEADER_BYTES] = {7,
                                                   0,
                                                   0,
                                                   0,
                                                   sizeof(struct increment_proof),
                                                   0,
                                                   0,
                                                   0,
                                                   PROOF_NOTE_TYPE,
                                                   0,
                                                   0,
                                                   0,
                                                   'p',
                                                   'r',
                                                   'o',
                                                   'f',
                                                   'c',
                                                   'c'};
    bool fits = object->format == OBJECT_ELF && object->linked && object->wide &&
                bytes_little(object->file, ELF_MACHINE, 2) == MACHINE_X86_64;
    for (size_t i = 0; fits && i < object->section_count; i++) {
        struct bytes content = object->sections[i].content;
        if (object->sections[i].type != SECTION_NOTE)
            continue;
        size_t at = bytes_search(content, (struct bytes){(const void *)header, sizeof header});
        struct bytes note =
            bytes_slice(content, at + sizeof header, sizeof(struct increment_proof));
        if (bytes_little(note, FIELD(version), 4) == PROOF_VERSION)
            return note;
    }
    return text_bytes("");
}

enum proof_verdict proof_verdict(const struct object *object)
{
    uint64_t verdict = bytes_little(proof_find(object), FIELD(verdict), 4);
    return verdict <= PROOF_HAZARD ? (enum proof_verdict)verdict : PROOF_FAILED;
}

static uint64_t address_of(const struct object *object, struct bytes part)
{
    for (size_t i = 0; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        uintptr_t offset = (uintptr_t)part.data - (uintptr_t)section->content.data;
        if (section->type == SECTION_NOTE && offset < section->content.size)
            return section->address + offset;
    }
    return 0;
}

static uint64_t signed_word(struct bytes whole, uint64_t offset)
{
    return (uint64_t)(int64_t)(int32_t)(uint32_t)bytes_little(whole, offset, 4);
}

/* From the first section of code to the last. Empty unless the file has them as memory does. */
static struct bytes find_code(const struct object *object, uint64_t *address)
{
    struct bytes code = text_bytes("");
    for (size_t i = 0; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        if (!(section->flags & FLAG_CODE) || !section->content.size)
            continue;
        if (!code.size) {
            code = section->content;
            *address = section->address;
        }
        if (section->content.data < code.data ||
            (uint64_t)(section->content.data - code.data) != section->address - *address)
            return text_bytes("");
        code.size = (size_t)(section->content.data - code.data) + section->content.size;
    }
    return code.size < INT32_MAX ? code : text_bytes("");
}

static size_t first_match_from(const struct prover *prover, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = prover->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (prover->offsets[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Those of clone, fork and clone3, anywhere. */
static bool has_number_of_clone(struct bytes function)
{
    for (size_t at = 0; at < function.size; at++) {
        uint64_t number = bytes_little(function, at, 4);
        if (number == 56 || number == 57 || number == 435)
            return true;
    }
    return false;
}

/* A function is decoded only once, so that overlapping ones cannot make this slow. */
static void prove_function(struct prover *prover, uint64_t address, uint64_t size)
{
    uint64_t start = address - prover->address;
    struct bytes code = {prover->code.code, prover->code.size};
    struct bytes function = bytes_slice(code, start, size);
    size_t first = first_match_from(prover, start);
    if (!function.size || first == prover->count || prover->offsets[first] >= start + size ||
        prover->is_proved[first])
        return;
    size_t next = first;
    uint64_t at = start;
    bool has_system_call = false;
    for (size_t length = 1; at < start + size && length; at += length) {
        if (next < prover->count && prover->offsets[next] == at)
            next++;
        length = x86_instruction_length((struct bytes){code.data + at, code.size - (size_t)at});
        prover->has_hazard |= code.data[at] == GS_PREFIX;
        prover->has_hazard |= length == 5 && (code.data[at] & 0xfe) == CALL_OR_JUMP &&
                              prover->is_static &&
                              at + length + signed_word(code, at + 1) == prover->bare_fork;
        has_system_call |= length == 2 && code.data[at] == 0x0f && code.data[at + 1] == 0x05;
    }
    prover->has_hazard |= has_system_call && has_number_of_clone(function);
    prover->is_proved[first] = true;
    for (size_t i = first; i < next && at == start + size; i++) {
        prover->proved_count += i == first || !prover->is_proved[i];
        prover->is_proved[i] = true;
    }
}

/* Compilers give a function's start and size in four bytes each. Read so, any other form yields no
 * range of the code. */
static void prove_by_unwind_table(struct prover *prover)
{
    const struct section *table = object_section(prover->object, ".eh_frame");
    for (uint64_t at = 0, length; table && (length = bytes_little(table->content, at, 4));
         at += 4 + length)
        if (bytes_little(table->content, at + 4, 4))
            prove_function(prover, table->address + at + 8 + signed_word(table->content, at + 8),
                           bytes_little(table->content, at + 12, 4));
}

static void prove_by_symbols(struct prover *prover)
{
    struct bytes table = prover->object->symbol_table;
    for (size_t at = 0; at < table.size && prover->proved_count < prover->count; at += SYMBOL_BYTES)
        if ((bytes_little(table, at + 4, 1) & 15) == SYMBOL_FUNCTION)
            prove_function(prover, bytes_little(table, at + 8, 8), bytes_little(table, at + 16, 8));
}

/* The first that has one of the names; empty if there is none. */
static struct bytes find_symbol(struct bytes table, struct bytes strings, bool is_defined,
                                const char *names)
{
    for (size_t at = 0; at < table.size; at += SYMBOL_BYTES)
        if ((bytes_little(table, at + 6, 2) != 0) == is_defined &&
            is_among_names(bytes_string(strings, bytes_little(table, at, 4)), names))
            return bytes_slice(table, at, SYMBOL_BYTES);
    return text_bytes("");
}

/* The runtime looks for these calls too, in every module. Here they tell `check` in advance. */
static void look_at_calls(struct prover *prover)
{
    const struct object *object = prover->object;
    prover->is_static = true;
    for (const struct section *section = object->sections;
         section < object->sections + object->section_count; section++) {
        if (section->type != SECTION_DYNAMIC_SYMBOLS || section->link >= object->section_count)
            continue;
        struct bytes strings = object->sections[section->link].content;
        prover->is_static = !find_symbol(section->content, strings, false, "mmap\0mmap64\0").size;
        prover->has_hazard |= find_symbol(section->content, strings, false, HAZARD_NAMES).size != 0;
    }
    if (!prover->is_static)
        return;
    /* Without symbols, nothing tells which of the C library's functions the program calls. */
    struct bytes table = object->symbol_table;
    prover->has_hazard |=
        !table.size ||
        find_symbol(table, object->strings, true, UNSEEN_THREAD_NAMES "__wrap_clone\0").size;
    prover->bare_fork =
        bytes_little(find_symbol(table, object->strings, true, "_Fork\0"), 8, 8) - prover->address;
}

static void find_counters(struct prover *prover, struct bytes note, uint64_t note_address)
{
    uint64_t start = note_address + signed_word(note, FIELD(counters));
    uint64_t end = note_address + signed_word(note, FIELD(counters_end));
    const struct section *section = object_section(prover->object, ELF_COUNTERS);
    if (start == end && section) {
        start = section->address;
        end = start + section->size;
    }
    prover->code.counters = (int64_t)(start - prover->address);
    prover->code.counter_bytes = start < end ? end - start : 0;
}

static enum proof_verdict prove(struct prover *prover, struct bytes note, uint64_t note_address)
{
    struct bytes code = find_code(prover->object, &prover->address);
    if (!code.size)
        return PROOF_MISSING;
    prover->code.code = code.data;
    prover->code.size = code.size;
    find_counters(prover, note, note_address);
    look_at_calls(prover);
    prover->count = pcc_increments_find(&prover->code, NULL, 0);
    prover->offsets = arena_allocate(prover->count, sizeof *prover->offsets);
    prover->is_proved = arena_allocate(prover->count, sizeof *prover->is_proved);
    pcc_increments_find(&prover->code, prover->offsets, prover->count);
    prove_by_unwind_table(prover);
    prove_by_symbols(prover);
    /* A static program has the C library's own clones. */
    if (prover->has_hazard || pcc_code_is_hazardous(code.data, code.size, !prover->is_static))
        return PROOF_HAZARD;
    return prover->count && prover->proved_count == prover->count ? PROOF_MADE : PROOF_FAILED;
}

struct bytes proof_make(const struct object *object, struct bytes note, bool is_declined)
{
    struct prover prover = {.object = object};
    uint64_t note_address = address_of(object, note);
    enum proof_verdict verdict = is_declined ? PROOF_DECLINED : prove(&prover, note, note_address);
    unsigned char *proof = arena_allocate(note.size, 1);
    memcpy(proof, note.data, FIELD(code));
    bytes_store(proof + FIELD(verdict), verdict, 4, false);
    if (verdict == PROOF_MADE) {
        uint64_t start = prover.address - note_address;
        size_t end = prover.offsets[prover.count - 1] + (size_t)LONGEST_INCREMENT;
        if (end > prover.code.size)
            end = prover.code.size;
        bytes_store(proof + FIELD(code), start + prover.offsets[0], 4, false);
        bytes_store(proof + FIELD(code_end), start + end, 4, false);
        bytes_store(proof + FIELD(count), prover.count, 4, false);
        bytes_store(proof + FIELD(hash), pcc_increments_hash(prover.offsets, prover.count), 4,
                    false);
    }
    return (struct bytes){proof, note.size};
}
