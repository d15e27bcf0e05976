#include "binary/x86.h"

#include <string.h>

enum {
    LONGEST_INSTRUCTION = 15,
    READ_AHEAD = 32 /* more than the decoder reads of any bytes */
};

/* What follows each opcode:
 *   .  nothing                        m  a ModRM operand           x  the opcode is unknown
 *   b  1 byte                         B  ModRM and 1 byte          p  it is a legacy prefix
 *   z  2 or 4, by the operand size    Z  ModRM and 2 or 4          r  it is a REX prefix
 *   v  2, 4 or 8, by the same         f  ModRM, and 1 for `test`   V  it is a VEX or EVEX prefix
 *   a  4 or 8, by the address size    F  the same with 2 or 4      0  an opcode of the next map
 *   2, 3, 4  so many bytes            P  ModRM, unless it is XOP   M, I  an opcode, and m or B */
static const char first_map[] = "mmmmbzxxmmmmbzx0"
                                "mmmmbzxxmmmmbzxx"
                                "mmmmbzpxmmmmbzpx"
                                "mmmmbzpxmmmmbzpx"
                                "rrrrrrrrrrrrrrrr"
                                "................"
                                "xxVmppppzZbB...."
                                "bbbbbbbbbbbbbbbb"
                                "BZxBmmmmmmmmmmmP"
                                "..........x....."
                                "aaaa....bz......"
                                "bbbbbbbbvvvvvvvv"
                                "BB2.VVBZ3.2..bx."
                                "mmmmxxx.mmmmmmmm"
                                "bbbbbbbb44xb...."
                                "p.pp..fF......mm";
static const char second_map[] = "mmmmx.....x.xm.B"
                                 "mmmmmmmmmmmmmmmm"
                                 "xxxxxxxxmmmmmmmm"
                                 "......x.MxIxxxxx"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "BBBBmmm.xmxxmmmm"
                                 "4444444444444444"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mBmxx...mBmmm"
                                 "mmmmmmmmmmBmmmmm"
                                 "mmBmBBBm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

struct prefixes {
    bool has_short_operand, has_short_address, has_wide_operand;
};

static size_t operand_length(const unsigned char *at)
{
    unsigned mode = at[0] >> 6;
    if (mode == 3)
        return 1;
    bool has_index = (at[0] & 7) == 4;
    bool has_no_base = mode == 0 && (at[has_index] & 7) == 5;
    return 1 + (size_t)has_index + (mode == 2 || has_no_base ? 4 : mode);
}

/* Moves past the prefix and the opcode, and gives the letter for what follows. */
static char read_vector_opcode(const unsigned char **at)
{
    const unsigned char *prefix = *at;
    size_t length = prefix[0] == 0xc5 ? 2 : prefix[0] == 0xc4 ? 3 : 4;
    unsigned map = length == 2 ? 1 : prefix[1] & (length == 3 ? 31 : 7);
    unsigned opcode = prefix[length];
    *at += length + 1;
    if (map == 3 || (map == 1 && second_map[opcode] == 'B'))
        return 'B';
    if (map == 1 && opcode == 0x77)
        return '.';
    return map == 1 || map == 2 || (length == 4 && (map == 5 || map == 6)) ? 'm' : 'x';
}

static char read_opcode(const unsigned char **at)
{
    char form = first_map[**at];
    if (form == 'V')
        return read_vector_opcode(at);
    (*at)++;
    if (form == '0')
        form = second_map[*(*at)++];
    if (form == 'M' || form == 'I')
        (*at)++;
    return form;
}

/* SIZE_MAX if the form is unknown. */
static size_t length_after_opcode(char form, const unsigned char *at, struct prefixes prefixes)
{
    size_t sized = prefixes.has_short_operand && !prefixes.has_wide_operand ? 2 : 4;
    switch (form) {
    case '.':
        return 0;
    case 'b':
        return 1;
    case '2':
    case '3':
    case '4':
        return (size_t)(form - '0');
    case 'z':
        return sized;
    case 'v':
        return prefixes.has_wide_operand ? 8 : sized;
    case 'a':
        return prefixes.has_short_address ? 4 : 8;
    case 'm':
    case 'M':
        return operand_length(at);
    case 'B':
    case 'I':
        return operand_length(at) + 1;
    case 'Z':
        return operand_length(at) + sized;
    case 'f':
    case 'F':
        return operand_length(at) + (at[0] & 0x30 ? 0 : form == 'f' ? 1 : sized);
    case 'P':
        return at[0] & 0x38 ? SIZE_MAX : operand_length(at);
    default:
        return SIZE_MAX;
    }
}

static size_t length_at(const unsigned char *start)
{
    const unsigned char *at = start;
    struct prefixes prefixes = {0};
    for (; at - start < LONGEST_INSTRUCTION && (first_map[*at] == 'p' || first_map[*at] == 'r');
         at++) {
        prefixes.has_short_operand |= *at == 0x66;
        prefixes.has_short_address |= *at == 0x67;
        prefixes.has_wide_operand = (*at & 0xf8) == 0x48;
    }
    char form = read_opcode(&at);
    size_t rest = length_after_opcode(form, at, prefixes);
    return rest == SIZE_MAX ? 0 : (size_t)(at - start) + rest;
}

size_t x86_instruction_length(struct bytes code)
{
    size_t length;
    if (code.size >= READ_AHEAD) {
        length = length_at(code.data);
    } else {
        unsigned char padded[READ_AHEAD] = {0};
        memcpy(padded, code.data, code.size);
        length = length_at(padded);
    }
    return length <= code.size && length <= LONGEST_INSTRUCTION ? length : 0;
}
