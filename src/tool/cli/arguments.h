/* The words after profcc-data's verb. */
#ifndef TOOL_CLI_ARGUMENTS_H
#define TOOL_CLI_ARGUMENTS_H

#include "base/text.h"

enum data_option {
    OPTION_ALL,
    OPTION_ALLOW_SKIPPED,
    OPTION_AUTO_NAME,
    OPTION_BINARY,
    OPTION_CLEAN,
    OPTION_COBERTURA,
    OPTION_CONDITIONS,
    OPTION_CONFIG,
    OPTION_DETAIL,
    OPTION_DIFF,
    OPTION_DIFF_BASE,
    OPTION_DRY_RUN,
    OPTION_EXCLUDE,
    OPTION_EXCLUDE_BRANCHES,
    OPTION_EXCLUDE_FUNCTION,
    OPTION_EXCLUDE_LINES,
    OPTION_EXCLUDE_THROWS,
    OPTION_FAIL_UNDER,
    OPTION_FAIL_UNDER_BRANCHES,
    OPTION_FAIL_UNDER_FILE,
    OPTION_FAIL_UNDER_FUNCTIONS,
    OPTION_FAIL_UNDER_REGIONS,
    OPTION_FUNCTIONS,
    OPTION_HELP,
    OPTION_HTML,
    OPTION_INCLUDE,
    OPTION_INTERVAL,
    OPTION_JSON,
    OPTION_LCOV,
    OPTION_LCOV_VERSION,
    OPTION_LINE,
    OPTION_MARKDOWN,
    OPTION_MISSING,
    OPTION_NAME,
    OPTION_NO_CONFIG,
    OPTION_NO_MARKERS,
    OPTION_NO_TRACE,
    OPTION_ONLY_RUN,
    OPTION_OUTPUT,
    OPTION_PATH_MAP,
    OPTION_REPORT,
    OPTION_ROOT,
    OPTION_SHOW,
    OPTION_SINCE,
    OPTION_SONAR,
    OPTION_STRICT,
    OPTION_TIMEOUT,
    OPTION_UPDATES,
    OPTION_COUNT
};

struct arguments {
    const char *verb, *own_path;
    struct list paths;
    struct list values[OPTION_COUNT]; /* of each occurrence; "" where the option takes none */
    bool is_configured[OPTION_COUNT]; /* its values are those of profcc.yaml */
};

/* With its two dashes. */
const char *option_name(enum data_option option);
bool option_takes_value(enum data_option option);
bool option_is_among(enum data_option option, const char *names);

/* NULL, or what is wrong with the value. */
const char *option_check(enum data_option option, const char *value);

/* `allowed` has the verb's options, separated by spaces. Anything else is an error. */
void arguments_parse(struct arguments *arguments, struct list words, const char *allowed);

/* The last value given, or NULL. */
const char *argument(const struct arguments *arguments, enum data_option option);

/* `otherwise` if the option is not given. */
double argument_number(const struct arguments *arguments, enum data_option option,
                       double otherwise);

/* Spells out again those options that are among the space-separated `names`. */
struct list arguments_repeat(const struct arguments *arguments, const char *names);
void arguments_print_help(const char *allowed);

#endif
