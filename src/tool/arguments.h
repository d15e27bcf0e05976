/* The words after profcc-data's verb. */
#ifndef TOOL_ARGUMENTS_H
#define TOOL_ARGUMENTS_H

#include "base/text.h"

enum data_option {
    OPTION_ALL,
    OPTION_ALLOW_SKIPPED,
    OPTION_BINARY,
    OPTION_CLEAN,
    OPTION_DRY_RUN,
    OPTION_EXCLUDE,
    OPTION_EXCLUDE_THROWS,
    OPTION_FAIL_UNDER,
    OPTION_HELP,
    OPTION_HTML,
    OPTION_INCLUDE,
    OPTION_INTERVAL,
    OPTION_JSON,
    OPTION_LCOV,
    OPTION_NAME,
    OPTION_NO_MARKERS,
    OPTION_NO_TRACE,
    OPTION_OUTPUT,
    OPTION_PATH_MAP,
    OPTION_REPORT,
    OPTION_SHOW,
    OPTION_SINCE,
    OPTION_STRICT,
    OPTION_TIMEOUT,
    OPTION_UPDATES,
    OPTION_COUNT
};

struct arguments {
    const char *verb, *own_path;
    struct list paths;
    struct list values[OPTION_COUNT]; /* of each occurrence; "" where the option takes none */
};

/* `allowed` has the verb's options, separated by spaces. Anything else is an error. */
void arguments_parse(struct arguments *arguments, struct list words, const char *allowed);

/* The last value given, or NULL. */
const char *argument(const struct arguments *arguments, enum data_option option);

/* Fails unless the value is a number in the range. `otherwise` if the option is not given. */
double argument_number(const struct arguments *arguments, enum data_option option, double least,
                       double most, double otherwise);

/* Spells out again those options that are among the space-separated `names`. */
struct list arguments_repeat(const struct arguments *arguments, const char *names);
void arguments_print_help(const char *allowed);

#endif
