/* profcc's own command line: profcc [LAUNCHER] [COMPILER] [OWN OPTION...] ARGS... */
#ifndef DRIVER_COMMAND_REQUEST_H
#define DRIVER_COMMAND_REQUEST_H

#include "base/text.h"
#include "driver/command/rust_link.h"

enum action {
    ACTION_RUN,
    ACTION_DRY_RUN,
    ACTION_LINK_FLAGS,
    ACTION_EXPLAIN,
    ACTION_LIST_TARGETS,
    ACTION_HELP,
    ACTION_VERSION,
};

struct request {
    enum action action;
    bool json;
    bool cxx; /* invoked as profc++ */
    const char *own_path;
    const char *launcher;              /* or NULL */
    const char *compiler;              /* as the user named it, or NULL */
    const char *compiler_source;       /* where that name came from */
    const struct rust_link *rust_link; /* if rustc runs profcc as its linker */
    const char *profile_folder;        /* if cargo runs profcc as rustdoc */
    struct list arguments;
};

struct request request_parse(struct list words);

/* The compiler's file, never profcc itself; NULL if there is none. */
const char *request_find_compiler(const struct request *request);

bool is_compiler_name(const char *word);
bool is_launcher_name(const char *word);

/* rustc, or a program that cargo runs in its place. */
bool is_rust_name(const char *word);

#endif
