/* This process, and the programs it runs. Commands are argument lists: no shell is involved. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/text.h"

/* How this operating system spells things. */
struct host {
    const char *folder_separators;
    const char *absolute_patterns; /* for text_matches_any */
    const char *program_suffix;
    const char *process_table; /* the folder that may describe each process, or NULL */
    char search_separator;     /* between the folders of PATH */
    bool windows_quoting;
};
extern const struct host host;

/* An empty variable counts as unset, when reading (NULL) and when writing. */
const char *process_variable(const char *name);
void process_set_variable(const char *name, const char *value);
const char *process_folder(void);

/* The running executable's file. `invoked` is argv[0]. */
const char *process_own_path(const char *invoked);

/* Letters and digits that no other call gives, in this process or another. */
const char *process_unique_name(void);

enum capture {
    CAPTURE_NOTHING = 0,
    CAPTURE_OUTPUT = 1,
    CAPTURE_ERRORS = 2,
    CAPTURE_BOTH = 3
};

struct child {
    intptr_t process, output;
    int error; /* the errno, if it could not start */
};

/* Starts a command with empty input. Every child must be finished. */
struct child process_start(struct list command, enum capture streams);

/* Collects the chosen streams. Returns the exit status, 128 plus the signal that ended the child,
 * or -1 with errno set if it could not start. */
int process_finish(struct child child, struct buffer *output);

static inline int process_run(struct list command, enum capture streams, struct buffer *output)
{
    return process_finish(process_start(command, streams), output);
}

/* Becomes the command: its status, signals and streams are this process's.
 * Returns only if it could not start, with errno set; E2BIG means that it is too long. */
void process_replace(struct list command);

/* A path at which a child can read `content`, and that is gone when this process is. */
const char *process_private_file(struct bytes content);

/* The same, but it also returns if the command has succeeded, and then with true. */
bool process_replace_until_success(struct list command);

#endif
