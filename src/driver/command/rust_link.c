#include "driver/command/rust_link.h"

#include "base/arena.h"
#include "driver/command/command.h"

#include <stdlib.h>

#define OPTION "--profcc-rust-link="

enum {
    VERSION,
    LLVM_MAJOR,
    IS_EXPLICIT,
    IS_BUILD_TOOL,
    LINKER
};

const char *rust_link_word(const struct rust_link *link)
{
    return text_format(OPTION "%s,%d,%d,%d,%s", link->version, link->llvm_major, link->is_explicit,
                       link->is_build_tool, link->linker);
}

static const struct rust_link *read_word(const char *value)
{
    struct list fields = text_split(value, ',');
    if (fields.count <= LINKER)
        return NULL;
    struct rust_link *link = arena_allocate(1, sizeof *link);
    *link = (struct rust_link){
        fields.items[VERSION], (int)strtol(fields.items[LLVM_MAJOR], NULL, 10),
        *fields.items[IS_EXPLICIT] == '1', *fields.items[IS_BUILD_TOOL] == '1',
        list_join((struct list){fields.items + LINKER, fields.count - LINKER}, ",")};
    return link;
}

const struct rust_link *rust_link_take(struct list *arguments)
{
    struct list words = *arguments;
    if (words.count == 1 && text_matches(words.items[0], "@*linker-arguments")) {
        const char *error;
        struct command command = command_expand(words, QUOTING_GNU, &error);
        words = (struct list){0};
        for (size_t i = 0; i < command.count && !error; i++)
            list_add(&words, command.words[i].text);
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *value = text_after(words.items[i], OPTION);
        const struct rust_link *link = value ? read_word(value) : NULL;
        if (!link)
            continue;
        *arguments = (struct list){0};
        list_extend(arguments, (struct list){words.items, i});
        list_extend(arguments, (struct list){words.items + i + 1, words.count - i - 1});
        return link;
    }
    return NULL;
}
