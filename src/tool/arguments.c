#include "tool/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPTION_ALL] = {"--all", NULL, "also count code that was built but never ran"},
    [OPTION_ALLOW_SKIPPED] = {"--allow-skipped", NULL,
                              "let a threshold pass although data is missing"},
    [OPTION_BINARY] = {"--binary", "FILE", "a program or library that is not where it ran"},
    [OPTION_CLEAN] = {"--clean", NULL, "remove the old data first"},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, "list the files, and remove nothing"},
    [OPTION_EXCLUDE] = {"--exclude", "PATTERN", "leave out these sources; * and ? are wildcards"},
    [OPTION_EXCLUDE_THROWS] = {"--exclude-throw-branches", NULL,
                               "leave out the branches that gcc adds for exceptions"},
    [OPTION_FAIL_UNDER] = {"--fail-under", "PERCENT", "exit with 2 if fewer lines than this ran"},
    [OPTION_HELP] = {"--help", NULL, "show this text"},
    [OPTION_HTML] = {"--html", "DIR", "also write web pages, through genhtml"},
    [OPTION_INCLUDE] = {"--include", "PATTERN", "only these sources; * and ? are wildcards"},
    [OPTION_INTERVAL] = {"--interval", "SECONDS", "the pause between updates (default: 1)"},
    [OPTION_JSON] = {"--json", NULL, "print JSON"},
    [OPTION_LCOV] = {"--lcov", "FILE", "also write an LCOV tracefile; - prints only that"},
    [OPTION_NAME] = {"--name", "NAME", "keep this run's data apart, for 'who'"},
    [OPTION_NO_MARKERS] = {"--no-markers", NULL, "ignore LCOV_EXCL and GCOVR_EXCL comments"},
    [OPTION_NO_TRACE] = {"--no-trace", NULL, "do not observe deaths"},
    [OPTION_OUTPUT] = {"--output", "OUT", "where to write; -o for short"},
    [OPTION_PATH_MAP] = {"--path-map", "OLD=NEW", "what the data has under OLD is now under NEW"},
    [OPTION_REPORT] = {"--report", NULL, "print a report afterwards"},
    [OPTION_SHOW] = {"--show", "FILE", "print this source with its counts, not the table"},
    [OPTION_SINCE] = {"--since", "DIR", "count only what ran after this snapshot"},
    [OPTION_STRICT] = {"--strict", NULL, "fail if any file has to be skipped"},
    [OPTION_TIMEOUT] = {"--timeout", "SECONDS",
                        "then kill it all, say where it was, and exit with 124"},
    [OPTION_UPDATES] = {"--updates", "N", "stop after N updates"},
};

static bool is_allowed(enum data_option option, const char *allowed)
{
    return option == OPTION_HELP || text_matches_any(options[option].name, allowed);
}

static enum data_option find_option(const struct arguments *arguments, const char *word,
                                    const char *allowed)
{
    const char *name = text_copy(word, strcspn(word, "="));
    if (text_matches_any(name, "-o -h"))
        name = name[1] == 'o' ? "--output" : "--help";
    for (enum data_option option = 0; option < OPTION_COUNT; option++)
        if (text_equal(name, options[option].name) && is_allowed(option, allowed))
            return option;
    fail("%s has no option '%s'; allowed: %s", arguments->verb, word,
         list_join(text_split(allowed, ' '), ", "));
}

void arguments_parse(struct arguments *arguments, struct list words, const char *allowed)
{
    bool only_paths = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (only_paths || *word != '-') {
            list_add(&arguments->paths, word);
            only_paths |= text_equal(arguments->verb, "run"); /* the rest is the command's */
            continue;
        }
        only_paths = text_equal(word, "--");
        if (only_paths)
            continue;
        enum data_option option = find_option(arguments, word, allowed);
        const char *value = text_field(word, "=", "");
        if (!options[option].value && value)
            fail("%s takes no value", options[option].name);
        if (options[option].value && !value && i + 1 < words.count &&
            !text_starts(words.items[i + 1], "--"))
            value = words.items[++i];
        if ((options[option].value && (!value || !*value)) ||
            (option == OPTION_PATH_MAP && value && !text_matches(value, "?*=*")))
            fail("%s needs %s", options[option].name, options[option].value);
        list_add(&arguments->values[option], value ? value : "");
    }
}

const char *argument(const struct arguments *arguments, enum data_option option)
{
    struct list values = arguments->values[option];
    return values.count ? values.items[values.count - 1] : NULL;
}

double argument_number(const struct arguments *arguments, enum data_option option, double least,
                       double most, double otherwise)
{
    const char *text = argument(arguments, option);
    if (!text)
        return otherwise;
    char *end;
    double number = strtod(text, &end);
    bool has_unit = option == OPTION_FAIL_UNDER && text_equal(end, "%");
    if (end == text || (*end && !has_unit) || !(number >= least && number <= most))
        fail("%s needs a number from %.10g to %.10g, not '%s'", options[option].name, least, most,
             text);
    return number;
}

struct list arguments_repeat(const struct arguments *arguments, const char *names)
{
    struct list words = {0};
    for (enum data_option option = 0; option < OPTION_COUNT; option++)
        for (size_t i = 0; i < arguments->values[option].count && is_allowed(option, names); i++)
            list_add(&words,
                     text_format("%s%s%s", options[option].name, options[option].value ? "=" : "",
                                 arguments->values[option].items[i]));
    return words;
}

void arguments_print_help(const char *allowed)
{
    for (enum data_option option = 0; option < OPTION_COUNT; option++) {
        const char *value = options[option].value;
        if (is_allowed(option, allowed))
            printf("  %-26s %s\n", text_format("%s %s", options[option].name, value ? value : ""),
                   options[option].help);
    }
}
