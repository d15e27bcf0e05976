/* Strings, byte buffers and lists of strings. Every result lives in the arena. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/message.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A view of bytes that someone else owns. */
struct bytes {
    const unsigned char *data;
    size_t size;
};

/* Growable bytes, always followed by a NUL. Starts zeroed. */
struct buffer {
    char *data;
    size_t size, capacity;
};

/* Growable list; once it has an item, a NULL follows the last. Starts zeroed. */
struct list {
    const char **items;
    size_t count;
};

PRINTF_LIKE(1) char *text_format(const char *format, ...);
char *text_copy(const char *start, size_t length);
char *text_lower(const char *text);
bool text_equal(const char *left, const char *right);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);

/* What follows the first `marker` in `text`, up to any character of `stops`; NULL if absent. */
char *text_field(const char *text, const char *marker, const char *stops);

/* Whole-string match, where `*` stands for any run of characters and `?` for one. */
bool text_matches(const char *text, const char *pattern);

/* Whether `text` matches any of the space-separated `patterns`. */
bool text_matches_any(const char *text, const char *patterns);

/* Empty fields are kept. */
struct list text_split(const char *text, char separator);

struct bytes text_bytes(const char *text);

/* With U+FFFD for each byte that is not part of a UTF-8 character. */
const char *text_as_utf8(const char *text);

/* qsort, for an array that may be NULL. */
void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *));

/* For such a comparison: -1, 0 or 1. */
static inline int order_of(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

/* Returns from such a comparison, unless the two numbers are equal. */
#define ORDER_BY(one, other)                                                                       \
    do {                                                                                           \
        if ((one) != (other))                                                                      \
            return (one) < (other) ? -1 : 1;                                                       \
    } while (0)

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_add_format(struct buffer *buffer, const char *format, ...);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_add_zeros(struct buffer *buffer, size_t count);
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);

void list_add(struct list *list, const char *item);
void list_extend(struct list *list, struct list more);

/* Adds each of the space-separated `words`. */
void list_add_words(struct list *list, const char *words);
bool list_contains(struct list list, const char *item);
void list_sort(struct list *list);

/* For a sorted list: where an item is or would go, and whether it is there. */
size_t list_position(struct list sorted, const char *item);
bool list_search(struct list sorted, const char *item);
const char *list_join(struct list list, const char *separator);

#endif
