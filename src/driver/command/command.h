/* A compiler's arguments with response files expanded, and the edits made to them.
 * An argument that no edit touches, `@file` included, is passed on as it came. */
#ifndef DRIVER_COMMAND_COMMAND_H
#define DRIVER_COMMAND_COMMAND_H

#include "base/quote.h"

enum {
    RESPONSE_MAX_DEPTH = 32,
    RESPONSE_MAX_FILES = 100000,
    RESPONSE_MAX_BYTES = 64 << 20
};

struct word {
    const char *text;   /* NULL once dropped */
    size_t origin;      /* index of the given argument that it came from */
    struct list before; /* words inserted ahead of it */
};

struct command {
    struct list given;
    bool *edited; /* per given argument */
    struct word *words;
    size_t count;
    struct list appended;
    enum quoting quoting;
};

/* Sets *error and stops at a response file that is cyclic, malformed or past a limit. */
struct command command_expand(struct list arguments, enum quoting quoting, const char **error);

/* NULL drops the word. */
void command_replace(struct command *command, size_t index, const char *text);

/* An index of command->count appends. */
void command_insert(struct command *command, size_t index, struct list words);

struct list command_render(const struct command *command);

#endif
