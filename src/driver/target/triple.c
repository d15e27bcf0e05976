#include "driver/target/triple.h"

#include <string.h>

/* "freebsd14.1" and "android24" carry versions; "ps4" does not, so try the word whole first. */
static const char *without_version(const char *word)
{
    size_t length = strlen(word);
    while (length > 0 && strchr("0123456789.", word[length - 1]))
        length--;
    return text_copy(word, length);
}

static bool matches_any(const char *word, enum part part, struct list patterns)
{
    const char *bare = part == PART_OS || part == PART_ENVIRONMENT ? without_version(word) : word;
    for (size_t i = 0; i < patterns.count; i++)
        if (text_matches(word, patterns.items[i]) || text_matches(bare, patterns.items[i]))
            return true;
    return false;
}

static const char *look_up(const struct dictionary *dictionary, const char *key)
{
    for (size_t i = 0; i < dictionary->keys.count; i++)
        if (text_equal(dictionary->keys.items[i], key))
            return dictionary->values.items[i];
    return NULL;
}

static struct list resolve_aliases(const struct table *table, struct list words)
{
    struct list resolved = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *bare = without_version(word);
        const char *whole = look_up(&table->aliases, word);
        const char *stem = look_up(&table->aliases, bare);
        if (whole || stem)
            word = whole ? whole : text_format("%s%s", stem, word + strlen(bare));
        list_extend(&resolved, text_split(word, '-'));
    }
    return resolved;
}

static bool names_format(const char *word, enum format format)
{
    return format != FORMAT_UNKNOWN && text_equal(word, text_lower(format_names[format]));
}

/* The first part from `from` on that the word is known to be, or PART_COUNT. */
static int known_part(const struct table *table, const char *word, int from)
{
    for (int format = 0; format_names[format]; format++)
        if (names_format(word, format))
            return PART_FORMAT;
    while (from < PART_COUNT && !matches_any(word, from, table->words[from]))
        from++;
    return from;
}

/* Known words go to their own part. Another word takes the next free one, if that leaves room for
 * a known word after it. */
static bool assign_parts(const struct table *table, struct list words, struct triple *triple)
{
    int next = PART_VENDOR;
    triple->parts[PART_ARCH] = words.items[0];
    for (size_t i = 1; i < words.count; i++) {
        int part = known_part(table, words.items[i], next);
        if (part == PART_OS && i + 1 < words.count && next == PART_VENDOR &&
            known_part(table, words.items[i + 1], PART_OS) == PART_OS)
            part = PART_VENDOR; /* "none" in arm-none-linux-gnueabi */
        if (part == PART_COUNT && next < PART_FORMAT)
            part = next;
        if (part == PART_COUNT || next == PART_COUNT)
            return false;
        triple->parts[part] = *words.items[i] ? words.items[i] : "unknown";
        next = part + 1;
    }
    return true;
}

static const char *normal_form(const struct triple *triple)
{
    int last = PART_FORMAT;
    while (!triple->parts[last])
        last--;
    struct list words = {0};
    for (int part = 0; part <= last; part++)
        if (triple->parts[part] || part <= PART_OS)
            list_add(&words, triple->parts[part] ? triple->parts[part] : "unknown");
    return list_join(words, "-");
}

bool triple_parse(const struct table *table, const char *text, struct triple *triple)
{
    *triple = (struct triple){0};
    if (strlen(text) > TRIPLE_MAX_LENGTH)
        return false;
    text = text_lower(text);
    if (text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_.+-")] || *text == '-')
        return false;
    if (!assign_parts(table, resolve_aliases(table, text_split(text, '-')), triple))
        return false;

    const char *os = triple->parts[PART_OS];
    if (os && !triple->parts[PART_ENVIRONMENT] && !triple->parts[PART_FORMAT])
        triple->parts[PART_ENVIRONMENT] = look_up(&table->default_environments, os);
    triple->normal = normal_form(triple);
    return matches_any(triple->parts[PART_ARCH], PART_ARCH, table->words[PART_ARCH]) ||
           (os && matches_any(os, PART_OS, table->words[PART_OS]));
}

static bool row_matches(const struct row *row, const struct triple *triple)
{
    for (int part = 0; part < PART_COUNT; part++) {
        const char *word = triple->parts[part] ? triple->parts[part] : "unknown";
        if (row->match[part].count && !matches_any(word, part, row->match[part]))
            return false;
    }
    const char *suffix = triple->parts[PART_FORMAT];
    return !suffix || row->format == FORMAT_UNKNOWN || names_format(suffix, row->format);
}

const struct row *triple_find_row(const struct table *table, const struct triple *triple,
                                  enum family family)
{
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].support[family].reason && row_matches(&table->rows[i], triple))
            return &table->rows[i];
    return NULL;
}
