/* Bytes are matched, not decoded, so no address that they give is read unless it is in the image.
 */
#include "runtime/unwind/tail_calls.h"

#include "runtime/unwind/rules.h"

#include <link.h>

enum {
    LONGEST_STUB = 16, /* of the procedure linkage table */
    LONGEST_SEARCHED = 1 << 14,
    CALL_NEAR = 0xe8,
    JUMP_NEAR = 0xe9,
    JUMP_SHORT = 0xeb,
    BOUNDS_PREFIX = 0xf2,
    INDIRECT = 0xff,
    INDIRECT_CALL = 0x15,
    INDIRECT_JUMP = 0x25
};

/* `end` follows a displacement of four bytes. */
static uintptr_t displaced(const unsigned char *end)
{
    int32_t displacement;
    __builtin_memcpy(&displacement, end - sizeof displacement, sizeof displacement);
    return (uintptr_t)end + (uintptr_t)(intptr_t)displacement;
}

static uintptr_t read_slot(const struct pcc_image_range *image, uintptr_t slot)
{
    const ElfW(Phdr) *segments = image->program_headers;
    for (size_t i = 0; i < image->header_count && slot % sizeof slot == 0; i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_W &&
            slot - image->bias - segments[i].p_vaddr < segments[i].p_filesz)
            return *(const uintptr_t *)slot;
    return 0;
}

/* Goes through a stub of the linkage table. */
static uintptr_t function_at(const struct pcc_image_range *image, uintptr_t target)
{
    const unsigned char *code = (const void *)target;
    if (target < image->start || target >= image->end)
        return 0;
    if (image->end - target < LONGEST_STUB)
        return target;
    if (pcc_same(code, "\xf3\x0f\x1e\xfa", 4)) /* endbr64 */
        code += 4;
    code += *code == BOUNDS_PREFIX;
    if (code[0] == INDIRECT && code[1] == INDIRECT_JUMP)
        return read_slot(image, displaced(code + 6));
    return target;
}

uintptr_t pcc_tail_caller(const struct pcc_frame *frame)
{
    const unsigned char *end = (const void *)frame->registers[REGISTER_IP];
    uintptr_t called = 0;
    if (!frame->callee || frame->is_running || !frame->image.end ||
        (uintptr_t)end - frame->image.start < 6)
        return 0;
    if (end[-5] == CALL_NEAR && displaced(end) != frame->callee)
        called = function_at(&frame->image, displaced(end));
    else if (end[-6] == INDIRECT && end[-5] == INDIRECT_CALL)
        called = read_slot(&frame->image, displaced(end));
    return called == frame->callee ? 0 : called;
}

/* Returns the end of a jump to `callee` that starts at `code`, or NULL. */
static const unsigned char *match_jump(const struct pcc_image_range *image,
                                       const unsigned char *code, size_t left, uintptr_t callee)
{
    bool is_near = left >= 5 && code[0] == JUMP_NEAR;
    if (is_near || (left >= 6 && code[0] == 0x0f && code[1] >> 4 == 8)) /* or a conditional one */
        return function_at(image, displaced(code + 6 - is_near)) == callee ? code + 6 - is_near
                                                                           : NULL;
    if (left >= 6 && code[0] == INDIRECT && code[1] == INDIRECT_JUMP)
        return read_slot(image, displaced(code + 6)) == callee ? code + 6 : NULL;
    if (left >= 2 && code[0] == JUMP_SHORT && (uintptr_t)(code + 2 + (int8_t)code[1]) == callee)
        return code + 2;
    return NULL;
}

uintptr_t pcc_tail_call_in(const struct pcc_image_range *image, uintptr_t function,
                           uintptr_t callee)
{
    struct pcc_rules rules;
    const unsigned char *found = NULL;
    if (!image->unwind_index || !pcc_rules_find(&rules, image->unwind_index, function) ||
        rules.function != function || rules.function_size > LONGEST_SEARCHED)
        return 0;
    for (size_t at = 0; at < rules.function_size; at++) {
        const unsigned char *end = match_jump(image, (const unsigned char *)function + at,
                                              rules.function_size - at, callee);
        if (end && found)
            return 0;
        if (end)
            found = end;
    }
    return (uintptr_t)found;
}
