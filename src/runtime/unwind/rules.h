/* DWARF's call frame information, as .eh_frame has it: the rules by which a frame's registers give
 * those of its caller. The tables are a part of the program, and are trusted as its code is. */
#ifndef RUNTIME_UNWIND_RULES_H
#define RUNTIME_UNWIND_RULES_H

#include "runtime/unwind/frame.h"

enum pcc_rule {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* from the frame's base, which is its caller's stack pointer */
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION,
    RULE_EXPRESSION
};

/* An expression is given as its distance from the index. */
struct pcc_rule_row {
    int32_t values[REGISTER_COUNT];
    unsigned char kinds[REGISTER_COUNT];
    unsigned char base_register; /* REGISTER_COUNT if `base_value` is an expression */
    int32_t base_value;
};

struct pcc_rules {
    const unsigned char *index;
    struct pcc_rule_row row;
    uintptr_t function, function_size;
    bool is_signal_frame;
};

/* `index` is the content of .eh_frame_hdr. False if it has no rules that are known here. */
bool pcc_rules_find(struct pcc_rules *rules, const unsigned char *index, uintptr_t address);

bool pcc_rules_apply(const struct pcc_rules *rules, struct pcc_frame *frame);

#endif
