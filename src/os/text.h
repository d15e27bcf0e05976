/* Bytes and text for code that may use neither the heap nor stdio.
 * The runtime shares a namespace with the user's program, hence the prefix on every global. */
#ifndef OS_TEXT_H
#define OS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PCC_TEXT_BYTES = 4096
};

/* A path or a message. Too large for a small thread's stack, so give it static storage. */
struct pcc_text {
    size_t length;
    bool overflow; /* something did not fit */
    char bytes[PCC_TEXT_BYTES];
};

void pcc_text_cut(struct pcc_text *text, size_t length);
void pcc_text_set(struct pcc_text *text, const char *content);
void pcc_text_add(struct pcc_text *text, const char *more);
void pcc_text_add_char(struct pcc_text *text, char character);
void pcc_text_add_number(struct pcc_text *text, uint64_t number, unsigned base, unsigned digits);

static inline bool pcc_is_separator(char character)
{
#ifdef _WIN32
    return character == '/' || character == '\\';
#else
    return character == '/';
#endif
}

/* The offset of a path's last component. */
size_t pcc_base_offset(const char *path);

size_t pcc_length(const char *text);

/* What follows `prefix` in `text`, or NULL. */
const char *pcc_after(const char *text, const char *prefix);

/* The program may have replaced memcpy and its kin, or a sanitizer may be watching them. */
void pcc_copy(void *to, const void *from, size_t size);
void pcc_fill(void *to, unsigned char byte, size_t size);
bool pcc_same(const void *left, const void *right, size_t size);

static inline uint64_t pcc_round_up(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
