#include "runtime/unwind/rules.h"

enum {
    ENCODING_NEAR = 0x1b,       /* four bytes, from their own place */
    ENCODING_FAR = 0x1c,        /* eight */
    ENCODING_COUNT = 0x03,      /* four bytes, as they are */
    ENCODING_FROM_INDEX = 0x3b, /* four bytes, from the start of the index */
    INDEX_HEADER_BYTES = 12,
    MOST_REMEMBERED = 3
};

typedef int32_t unaligned_word __attribute__((aligned(1), may_alias));

static int32_t word_at(const unsigned char *at)
{
    return *(const unaligned_word *)(const void *)at;
}

static uint64_t take_fixed(const unsigned char **at, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)*(*at)++ << 8 * i;
    return number;
}

static int64_t take_number(const unsigned char **at, bool is_signed)
{
    uint64_t number = 0;
    unsigned shift = 0;
    unsigned byte;
    do {
        byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift % 64;
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && byte & 0x40 && shift < 64)
        number -= UINT64_C(1) << shift;
    return (int64_t)number;
}

/* What the entries of many functions have in common. */
struct common_entry {
    const unsigned char *program, *end;
    int64_t code_unit, data_unit;
    unsigned encoding;
    bool is_signal_frame;
};

static bool read_common_entry(const unsigned char *at, struct common_entry *common)
{
    common->end = at + 4 + word_at(at);
    const unsigned char *letters = at + 9;
    for (at = letters; *at++;)
        continue;
    common->code_unit = take_number(&at, false);
    common->data_unit = take_number(&at, true);
    if (*letters != 'z' || *at++ != REGISTER_IP)
        return false;
    int64_t size = take_number(&at, false);
    common->program = at + size;
    common->encoding = 0;
    common->is_signal_frame = false;
    while (*++letters) {
        common->is_signal_frame |= *letters == 'S';
        if (*letters == 'R')
            common->encoding = *at;
        if (*letters == 'P') /* the personality routine's encoding, and its address */
            at += (*at & 7) == 3 ? 4 : 8;
        at += *letters != 'S';
    }
    return common->encoding == ENCODING_NEAR || common->encoding == ENCODING_FAR;
}

struct machine {
    struct pcc_rules *rules;
    const struct common_entry *common;
    const unsigned char *at;
    uintptr_t place;
    size_t depth;
    struct pcc_rule_row initial, remembered[MOST_REMEMBERED];
};

static void copy_row(struct pcc_rule_row *to, const struct pcc_rule_row *from)
{
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        to->values[i] = from->values[i];
        to->kinds[i] = from->kinds[i];
    }
    to->base_register = from->base_register;
    to->base_value = from->base_value;
}

static void set_rule(struct machine *machine, int64_t number, enum pcc_rule kind, int64_t value)
{
    if ((uint64_t)number < REGISTER_COUNT) {
        machine->rules->row.kinds[number] = (unsigned char)kind;
        machine->rules->row.values[number] = (int32_t)value;
    }
}

static void restore_rule(struct machine *machine, int64_t number)
{
    if ((uint64_t)number < REGISTER_COUNT)
        set_rule(machine, number, machine->initial.kinds[number], machine->initial.values[number]);
}

static int32_t take_expression(struct machine *machine)
{
    const unsigned char *start = machine->at;
    int64_t size = take_number(&machine->at, false);
    machine->at += size;
    return (int32_t)(start - machine->rules->index);
}

/* The instructions are DW_CFA_*, by their numbers. These start with that of a register. */
static bool run_register_instruction(struct machine *machine, unsigned code)
{
    struct pcc_rule_row *row = &machine->rules->row;
    const unsigned char **at = &machine->at;
    int64_t number = take_number(at, false);
    switch (code) {
    case 0x05: /* offset_extended, and the same with a sign */
    case 0x11:
        set_rule(machine, number, RULE_AT_OFFSET,
                 take_number(at, code == 0x11) * machine->common->data_unit);
        return true;
    case 0x06:
        restore_rule(machine, number);
        return true;
    case 0x07:
    case 0x08:
        set_rule(machine, number, code == 0x07 ? RULE_UNDEFINED : RULE_SAME, 0);
        return true;
    case 0x09:
        set_rule(machine, number, RULE_IN_REGISTER, take_number(at, false));
        return true;
    case 0x0c: /* def_cfa, and def_cfa_register */
    case 0x0d:
        if (code == 0x0c)
            row->base_value = (int32_t)take_number(at, false);
        row->base_register = (unsigned char)number;
        return (uint64_t)number < REGISTER_COUNT;
    case 0x10:
    case 0x16:
        set_rule(machine, number, code == 0x10 ? RULE_AT_EXPRESSION : RULE_EXPRESSION,
                 take_expression(machine));
        return true;
    default:
        return false;
    }
}

static bool run_instruction(struct machine *machine, unsigned code)
{
    struct pcc_rule_row *row = &machine->rules->row;
    const unsigned char **at = &machine->at;
    switch (code) {
    case 0x00:
        return true;
    case 0x02: /* advance_loc, by 1, 2 or 4 bytes' worth */
    case 0x03:
    case 0x04:
        machine->place += take_fixed(at, 1U << (code - 2)) * (uint64_t)machine->common->code_unit;
        return true;
    case 0x0a: /* remember_state, and restore_state */
        if (machine->depth == MOST_REMEMBERED)
            return false;
        copy_row(&machine->remembered[machine->depth++], row);
        return true;
    case 0x0b:
        if (!machine->depth)
            return false;
        copy_row(row, &machine->remembered[--machine->depth]);
        return true;
    case 0x0e: /* def_cfa_offset, and def_cfa_expression */
        row->base_value = (int32_t)take_number(at, false);
        return true;
    case 0x0f:
        row->base_register = REGISTER_COUNT;
        row->base_value = take_expression(machine);
        return true;
    case 0x2e: /* GNU_args_size */
        take_number(at, false);
        return true;
    default:
        return run_register_instruction(machine, code);
    }
}

static bool run_program(struct machine *machine, const unsigned char *end, uintptr_t address)
{
    while (machine->at < end && machine->place <= address) {
        unsigned code = *machine->at++;
        unsigned operand = code & 0x3f;
        if (code >> 6 == 1)
            machine->place += operand * (uint64_t)machine->common->code_unit;
        else if (code >> 6 == 2)
            set_rule(machine, operand, RULE_AT_OFFSET,
                     take_number(&machine->at, false) * machine->common->data_unit);
        else if (code >> 6 == 3)
            restore_rule(machine, operand);
        else if (!run_instruction(machine, code))
            return false;
    }
    return true;
}

/* The index has pairs of a function's start and its entry, in order. */
static const unsigned char *find_pair(const unsigned char *index, uintptr_t address)
{
    const unsigned char *pairs = index + INDEX_HEADER_BYTES;
    intptr_t wanted = (intptr_t)(address - (uintptr_t)index);
    size_t low = 0;
    if (index[1] != ENCODING_NEAR || index[2] != ENCODING_COUNT || index[3] != ENCODING_FROM_INDEX)
        return NULL;
    for (size_t high = (uint32_t)word_at(pairs - 4); low < high;) {
        size_t middle = (low + high) / 2;
        if (word_at(pairs + 8 * middle) <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? pairs + 8 * (low - 1) : NULL;
}

bool pcc_rules_find(struct pcc_rules *rules, const unsigned char *index, uintptr_t address)
{
    static const struct pcc_rule_row blank;
    const unsigned char *pair = find_pair(index, address);
    const unsigned char *entry = pair ? index + word_at(pair + 4) : NULL;
    struct common_entry common;
    struct machine machine;
    if (!entry || !read_common_entry(entry + 4 - word_at(entry + 4), &common))
        return false;
    size_t width = common.encoding == ENCODING_NEAR ? 4 : 8;
    const unsigned char *at = entry + 8 + width;
    rules->index = index;
    rules->function = (uintptr_t)(index + word_at(pair));
    rules->is_signal_frame = common.is_signal_frame;
    rules->function_size = take_fixed(&at, width);
    if (address - rules->function >= rules->function_size)
        return false;
    int64_t skipped = take_number(&at, false);
    copy_row(&rules->row, &blank);
    machine.rules = rules;
    machine.common = &common;
    machine.at = common.program;
    machine.place = rules->function;
    machine.depth = 0;
    copy_row(&machine.initial, &blank);
    if (!run_program(&machine, common.end, address))
        return false;
    copy_row(&machine.initial, &rules->row);
    machine.at = at + skipped;
    return run_program(&machine, entry + 4 + word_at(entry), address);
}

/* Only the operations of signal frames and of realigned stacks are known: DW_OP_breg, _deref and
 * _plus_uconst. `value` starts as the first operand. */
static bool evaluate(const unsigned char *at, struct pcc_frame *frame, uintptr_t *value)
{
    int64_t size = take_number(&at, false);
    for (const unsigned char *end = at + size; at < end;) {
        unsigned code = *at++;
        if (code >= 0x70 && code < 0x70 + REGISTER_COUNT)
            *value = frame->registers[code - 0x70] + (uintptr_t)take_number(&at, true);
        else if (code == 0x23)
            *value += (uintptr_t)take_number(&at, false);
        else if (code != 0x06 || !pcc_frame_read(frame, *value, value))
            return false;
    }
    return true;
}

static bool find_register(const struct pcc_rules *rules, struct pcc_frame *frame, size_t number,
                          uintptr_t *value)
{
    int32_t operand = rules->row.values[number];
    switch (rules->row.kinds[number]) {
    case RULE_AT_OFFSET:
        return pcc_frame_read(frame, *value + (uintptr_t)(intptr_t)operand, value);
    case RULE_IN_REGISTER:
        *value = frame->registers[(uint32_t)operand % REGISTER_COUNT];
        return true;
    case RULE_AT_EXPRESSION:
        return evaluate(rules->index + operand, frame, value) &&
               pcc_frame_read(frame, *value, value);
    case RULE_EXPRESSION:
        return evaluate(rules->index + operand, frame, value);
    default:
        return true;
    }
}

bool pcc_rules_apply(const struct pcc_rules *rules, struct pcc_frame *frame)
{
    const struct pcc_rule_row *row = &rules->row;
    uintptr_t found[REGISTER_COUNT];
    uintptr_t base = 0;
    if (row->base_register < REGISTER_COUNT)
        base = frame->registers[row->base_register] + (uintptr_t)(intptr_t)row->base_value;
    else if (!evaluate(rules->index + row->base_value, frame, &base))
        return false;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        found[i] = row->kinds[i] == RULE_SAME && i != REGISTER_SP ? frame->registers[i] : base;
        if (row->kinds[i] != RULE_SAME && !find_register(rules, frame, i, &found[i]))
            return false;
    }
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        frame->registers[i] = found[i];
    return true;
}
