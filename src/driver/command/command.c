#include "driver/command/command.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/unicode.h"
#include "binary/bytes.h"

#include <errno.h>

struct expansion {
    struct command command;
    size_t origin;
    size_t files, bytes;
    const char *error;
};

static const char *decode(struct bytes content)
{
    if (bytes_start_with(content, "\xff\xfe") || bytes_start_with(content, "\xfe\xff"))
        return unicode_from_utf16(content);
    return (const char *)content.data + (bytes_start_with(content, "\xef\xbb\xbf") ? 3 : 0);
}

static void expand_word(struct expansion *state, const char *word, int depth);

/* False if the file cannot be read: compilers then take the word for the name of an input. */
static bool expand_file(struct expansion *state, const char *path, int depth)
{
    struct bytes content;
    if (!file_read(path, RESPONSE_MAX_BYTES - state->bytes, &content)) {
        if (errno == EFBIG)
            state->error = text_format("%s: response files may hold at most %d MiB together", path,
                                       RESPONSE_MAX_BYTES >> 20);
        return false;
    }
    state->bytes += content.size;
    const char *text = decode(content);
    if (!text)
        state->error = text_format("%s: the response file is not valid UTF-16", path);
    else if (depth == RESPONSE_MAX_DEPTH)
        state->error = text_format("%s: response files include each other, or nest deeper than %d",
                                   path, RESPONSE_MAX_DEPTH);
    else if (++state->files > RESPONSE_MAX_FILES)
        state->error = text_format("%s: more than %d response files", path, RESPONSE_MAX_FILES);
    if (state->error)
        return true;

    /* The compiler cannot read a pipe that we have emptied, and gcc reads no byte-order mark. */
    if (file_status(path).kind != FILE_REGULAR ||
        (text != (const char *)content.data && state->command.quoting == QUOTING_GNU))
        state->command.edited[state->origin] = true;
    struct list words = quote_split(text, state->command.quoting);
    for (size_t i = 0; i < words.count && !state->error; i++)
        expand_word(state, words.items[i], depth + 1);
    return true;
}

static void expand_word(struct expansion *state, const char *word, int depth)
{
    if (*word != '@' || !expand_file(state, word + 1, depth))
        *ARENA_PUSH(state->command.words, state->command.count) =
            (struct word){.text = word, .origin = state->origin};
}

struct command command_expand(struct list arguments, enum quoting quoting, const char **error)
{
    struct expansion state = {
        .command = {.given = arguments,
                    .edited = arena_allocate(arguments.count, sizeof(bool)),
                    .quoting = quoting},
    };
    for (; state.origin < arguments.count && !state.error; state.origin++)
        expand_word(&state, arguments.items[state.origin], 0);
    *error = state.error;
    return state.command;
}

void command_replace(struct command *command, size_t index, const char *text)
{
    struct word *word = &command->words[index];
    if (text && word->text && text_equal(text, word->text))
        return;
    word->text = text;
    command->edited[word->origin] = true;
}

void command_insert(struct command *command, size_t index, struct list words)
{
    if (index == command->count) {
        list_extend(&command->appended, words);
        return;
    }
    struct word *word = &command->words[index];
    list_extend(&word->before, words);
    if (words.count && index > 0 && word[-1].origin == word->origin)
        command->edited[word->origin] = true;
}

struct list command_render(const struct command *command)
{
    struct list arguments = {0};
    size_t next = 0;
    for (size_t origin = 0; origin < command->given.count; origin++) {
        for (; next < command->count && command->words[next].origin == origin; next++) {
            const struct word *word = &command->words[next];
            list_extend(&arguments, word->before);
            if (command->edited[origin] && word->text)
                list_add(&arguments, word->text);
        }
        if (!command->edited[origin])
            list_add(&arguments, command->given.items[origin]);
    }
    list_extend(&arguments, command->appended);
    return arguments;
}
