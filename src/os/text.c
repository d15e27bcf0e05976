#include "os/text.h"

void pcc_text_cut(struct pcc_text *text, size_t length)
{
    text->length = length;
    text->bytes[length] = '\0';
    text->overflow &= length != 0;
}

void pcc_text_set(struct pcc_text *text, const char *content)
{
    pcc_text_cut(text, 0);
    pcc_text_add(text, content);
}

void pcc_text_add_char(struct pcc_text *text, char character)
{
    if (text->length + 1 == PCC_TEXT_BYTES) {
        text->overflow = true;
        return;
    }
    text->bytes[text->length++] = character;
    text->bytes[text->length] = '\0';
}

void pcc_text_add(struct pcc_text *text, const char *more)
{
    while (*more)
        pcc_text_add_char(text, *more++);
}

void pcc_text_add_number(struct pcc_text *text, uint64_t number, unsigned base, unsigned digits)
{
    /* Long division by 16 bits at a time, as 32-bit targets need a library to divide 64. */
    char reversed[64];
    unsigned count = 0;
    while (number || count < digits) {
        uint64_t quotient = 0;
        uint32_t rest = 0;
        for (int step = 0; step < 4; step++, number <<= 16) {
            rest = rest << 16 | (uint32_t)(number >> 48);
            quotient = quotient << 16 | rest / base;
            rest %= base;
        }
        reversed[count++] = "0123456789abcdef"[rest];
        number = quotient;
    }
    while (count)
        pcc_text_add_char(text, reversed[--count]);
}

size_t pcc_base_offset(const char *path)
{
    size_t base = 0;
    for (size_t i = 0; path[i]; i++)
        if (pcc_is_separator(path[i]))
            base = i + 1;
    return base;
}

size_t pcc_length(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *pcc_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

struct __attribute__((packed, may_alias)) unaligned {
    uintptr_t word;
};

void pcc_copy(void *to, const void *from, size_t size)
{
    size_t i = 0;
    for (; i + sizeof(uintptr_t) <= size; i += sizeof(uintptr_t))
        ((struct unaligned *)((char *)to + i))->word =
            ((const struct unaligned *)((const char *)from + i))->word;
    for (; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
}

void pcc_fill(void *to, unsigned char byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)to)[i] = byte;
}

bool pcc_same(const void *left, const void *right, size_t size)
{
    uintptr_t difference = 0;
    size_t i = 0;
    for (; i + sizeof difference <= size; i += sizeof difference)
        difference |= ((const struct unaligned *)((const char *)left + i))->word ^
                      ((const struct unaligned *)((const char *)right + i))->word;
    for (; i < size; i++)
        difference |= ((const unsigned char *)left)[i] ^ ((const unsigned char *)right)[i];
    return difference == 0;
}
