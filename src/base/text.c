#include "base/text.h"

#include "base/arena.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_format(const char *format, ...)
{
    char brief[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("text is too long to format");
    if ((size_t)length < sizeof brief)
        return text_copy(brief, (size_t)length);
    char *text = arena_allocate((size_t)length + 1, 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *start, size_t length)
{
    return memcpy(arena_allocate(length + 1, 1), start, length);
}

char *text_lower(const char *text)
{
    char *copy = text_copy(text, strlen(text));
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

const char *text_after(const char *text, const char *prefix)
{
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

char *text_field(const char *text, const char *marker, const char *stops)
{
    const char *start = strstr(text, marker);
    if (!start)
        return NULL;
    start += strlen(marker);
    return text_copy(start, strcspn(start, stops));
}

static bool matches_span(const char *text, const char *pattern, const char *end)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (pattern < end && (*pattern == '?' || *pattern == *text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == '*')
        pattern++;
    return pattern == end;
}

bool text_matches(const char *text, const char *pattern)
{
    return matches_span(text, pattern, pattern + strlen(pattern));
}

bool text_matches_any(const char *text, const char *patterns)
{
    while (*patterns) {
        const char *end = patterns + strcspn(patterns, " ");
        if (matches_span(text, patterns, end))
            return true;
        patterns = *end ? end + 1 : end;
    }
    return false;
}

struct list text_split(const char *text, char separator)
{
    struct list fields = {0};
    for (const char *end; (end = strchr(text, separator)); text = end + 1)
        list_add(&fields, text_copy(text, (size_t)(end - text)));
    list_add(&fields, text);
    return fields;
}

struct bytes text_bytes(const char *text)
{
    return (struct bytes){(const unsigned char *)text, strlen(text)};
}

void buffer_add_zeros(struct buffer *buffer, size_t count)
{
    if (buffer->capacity - buffer->size <= count) {
        size_t needed = buffer->size + count + 16;
        char *larger = arena_allocate(2, needed);
        if (buffer->size)
            memcpy(larger, buffer->data, buffer->size);
        buffer->data = larger;
        buffer->capacity = 2 * needed;
    }
    buffer->size += count;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    buffer_add_zeros(buffer, size);
    if (size)
        memcpy(buffer->data + buffer->size - size, data, size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    char brief[256];
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(brief, sizeof brief, format, values);
    va_end(values);
    char *text = size < sizeof brief ? brief : arena_allocate(size + 1, 1);
    va_start(values, format);
    if (text != brief)
        vsnprintf(text, size + 1, format, values);
    va_end(values);
    buffer_add(buffer, text, size);
}

void buffer_add_char(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){(const unsigned char *)buffer_text(buffer), buffer->size};
}

void list_add(struct list *list, const char *item)
{
    list->items = (const char **)arena_grow((void *)list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

void list_extend(struct list *list, struct list more)
{
    for (size_t i = 0; i < more.count; i++)
        list_add(list, more.items[i]);
}

void list_add_words(struct list *list, const char *words)
{
    list_extend(list, text_split(words, ' '));
}

bool list_contains(struct list list, const char *item)
{
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i], item))
            return true;
    return false;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void list_sort(struct list *list)
{
    if (list->count)
        qsort((void *)list->items, list->count, sizeof *list->items, compare_items);
}

size_t list_position(struct list sorted, const char *item)
{
    size_t low = 0;
    for (size_t high = sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(sorted.items[middle], item) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool list_search(struct list sorted, const char *item)
{
    size_t position = list_position(sorted, item);
    return position < sorted.count && text_equal(sorted.items[position], item);
}

const char *list_join(struct list list, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list.count; i++) {
        buffer_add_text(&joined, i ? separator : "");
        buffer_add_text(&joined, list.items[i]);
    }
    return buffer_text(&joined);
}

/* 0 for a stray byte, an overlong form, a surrogate, or a number past Unicode's last. */
static size_t character_length(const unsigned char *at)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = (size_t)(*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0) + 1;
    uint32_t code = *at & 0xffU >> length;
    if (length == 1)
        return *at < 0x80;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0x1b ? length : 0;
}

const char *text_as_utf8(const char *text)
{
    struct buffer mended = {0};
    const char *start = text;
    for (size_t length; *text; text += length + !length) {
        length = character_length((const unsigned char *)text);
        if (length)
            continue;
        buffer_add(&mended, start, (size_t)(text - start));
        buffer_add_text(&mended, "\xef\xbf\xbd");
        start = text + 1;
    }
    if (!mended.size)
        return start;
    buffer_add_text(&mended, start);
    return buffer_text(&mended);
}

void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    size_t sorted = 1; /* most lists come in order */
    for (char *at = items; sorted < count && compare(at, at + item_size) <= 0; at += item_size)
        sorted++;
    if (sorted < count)
        qsort(items, count, item_size, compare);
}
