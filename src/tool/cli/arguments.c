#include "tool/cli/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *value, *help;
    double least, most; /* of a number */
} options[OPTION_COUNT] = {
    [OPTION_ALL] = {"--all", NULL, "count code that never ran too (the default)", 0, 0},
    [OPTION_ALLOW_SKIPPED] = {"--allow-skipped", NULL,
                              "let a threshold pass although data is missing", 0, 0},
    [OPTION_AUTO_NAME] = {"--auto-name", NULL, "take the command's words for its --name", 0, 0},
    [OPTION_BINARY] = {"--binary", "FILE", "a program or library that is not where it ran", 0, 0},
    [OPTION_CLEAN] = {"--clean", NULL, "remove the old data first", 0, 0},
    [OPTION_COBERTURA] = {"--cobertura", "FILE", "also write Cobertura XML", 0, 0},
    [OPTION_CONDITIONS] = {"--conditions", NULL,
                           "also list each condition, and the test that it lacks", 0, 0},
    [OPTION_CONFIG] = {"--config", "FILE", "read options from this file, not from profcc.yaml", 0,
                       0},
    [OPTION_DETAIL] = {"--detail", NULL, "a row for each file, not for each module", 0, 0},
    [OPTION_DIFF] = {"--diff", "FILE", "only the lines that this unified diff adds; - is stdin", 0,
                     0},
    [OPTION_DIFF_BASE] = {"--diff-base", "REF", "only the lines that git says are new since REF", 0,
                          0},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, "list the files, and remove nothing", 0, 0},
    [OPTION_EXCLUDE] = {"--exclude", "PATTERN", "leave out these sources; * and ? are wildcards", 0,
                        0},
    [OPTION_EXCLUDE_BRANCHES] = {"--exclude-branches-by-pattern", "REGEX",
                                 "leave out the branches of lines that start so", 0, 0},
    [OPTION_EXCLUDE_FUNCTION] = {"--exclude-function", "NAME",
                                 "leave out this function, or those that fit /REGEX/", 0, 0},
    [OPTION_EXCLUDE_LINES] = {"--exclude-lines-by-pattern", "REGEX",
                              "leave out the lines that start so", 0, 0},
    [OPTION_EXCLUDE_THROWS] = {"--exclude-throw-branches", NULL,
                               "leave out the branches that gcc adds for exceptions", 0, 0},
    [OPTION_FAIL_UNDER] = {"--fail-under", "PERCENT", "exit with 2 if fewer lines than this ran", 0,
                           100},
    [OPTION_FAIL_UNDER_BRANCHES] = {"--fail-under-branches", "PERCENT", "the same for branches", 0,
                                    100},
    [OPTION_FAIL_UNDER_FILE] = {"--fail-under-file", "PERCENT",
                                "the same for the lines of each file", 0, 100},
    [OPTION_FAIL_UNDER_FUNCTIONS] = {"--fail-under-functions", "PERCENT", "the same for functions",
                                     0, 100},
    [OPTION_FAIL_UNDER_REGIONS] = {"--fail-under-regions", "PERCENT", "the same for regions", 0,
                                   100},
    [OPTION_FUNCTIONS] = {"--functions", NULL, "also list each function", 0, 0},
    [OPTION_HELP] = {"--help", NULL, "show this text", 0, 0},
    [OPTION_HTML] = {"--html", "DIR", "also write web pages", 0, 0},
    [OPTION_INCLUDE] = {"--include", "PATTERN", "only these sources; * and ? are wildcards", 0, 0},
    [OPTION_INTERVAL] = {"--interval", "SECONDS", "the pause between updates (default: 1)", 0.01,
                         86400},
    [OPTION_JSON] = {"--json", NULL, "print JSON", 0, 0},
    [OPTION_LCOV] = {"--lcov", "FILE", "also write an LCOV tracefile; - prints only that", 0, 0},
    [OPTION_LCOV_VERSION] = {"--lcov-version", "1|2", "2 adds what only lcov 2 reads (default: 1)",
                             0, 0},
    [OPTION_LINE] = {"--line", "FILE:LINE", "the line to ask about, or FILE:FIRST-LAST", 0, 0},
    [OPTION_MARKDOWN] = {"--markdown", "FILE", "also write a summary for a pull request", 0, 0},
    [OPTION_MISSING] = {"--missing", NULL, "also list the lines that did not run", 0, 0},
    [OPTION_NAME] = {"--name", "NAME", "the name under which a run's data is kept apart", 0, 0},
    [OPTION_NO_CONFIG] = {"--no-config", NULL, "do not read profcc.yaml", 0, 0},
    [OPTION_NO_MARKERS] = {"--no-markers", NULL, "ignore LCOV_EXCL and GCOVR_EXCL comments", 0, 0},
    [OPTION_NO_TRACE] = {"--no-trace", NULL, "do not observe deaths", 0, 0},
    [OPTION_ONLY_RUN] = {"--only-run", NULL, "leave out code that was built but never ran", 0, 0},
    [OPTION_OUTPUT] = {"--output", "OUT", "where to write; -o for short", 0, 0},
    [OPTION_PATH_MAP] = {"--path-map", "OLD=NEW", "what the data has under OLD is now under NEW", 0,
                         0},
    [OPTION_REPORT] = {"--report", NULL, "print a report afterwards", 0, 0},
    [OPTION_ROOT] = {"--root", "DIR", "give paths relative to this folder", 0, 0},
    [OPTION_SHOW] = {"--show", "FILE", "print this source with its counts, not the table", 0, 0},
    [OPTION_SINCE] = {"--since", "DIR", "count only what ran after this snapshot", 0, 0},
    [OPTION_SONAR] = {"--sonar", "FILE", "also write SonarQube's generic coverage XML", 0, 0},
    [OPTION_STRICT] = {"--strict", NULL, "fail if any file has to be skipped", 0, 0},
    [OPTION_TIMEOUT] = {"--timeout", "SECONDS",
                        "then kill it all, say where it was, and exit with 124", 0.001, 4e6},
    [OPTION_UPDATES] = {"--updates", "N", "stop after N updates", 1, 1e9},
};

const char *option_name(enum data_option option)
{
    return options[option].name;
}

bool option_takes_value(enum data_option option)
{
    return options[option].value != NULL;
}

bool option_is_among(enum data_option option, const char *names)
{
    return text_matches_any(options[option].name, names);
}

const char *option_check(enum data_option option, const char *value)
{
    if (!value || !*value || (option == OPTION_PATH_MAP && !text_matches(value, "?*=*")) ||
        (option == OPTION_LCOV_VERSION && !text_matches_any(value, "1 2")))
        return text_format("%s needs %s", options[option].name, options[option].value);
    char *end;
    double number = strtod(value, &end);
    bool has_unit = text_equal(options[option].value, "PERCENT") && text_equal(end, "%");
    if (options[option].most &&
        (end == value || (*end && !has_unit) ||
         !(number >= options[option].least && number <= options[option].most)))
        return text_format("%s needs a number from %.10g to %.10g, not '%s'", options[option].name,
                           options[option].least, options[option].most, value);
    return NULL;
}

static bool is_allowed(enum data_option option, const char *allowed)
{
    return option == OPTION_HELP || option_is_among(option, allowed);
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
        if (options[option].value && option_check(option, value))
            fail("%s", option_check(option, value));
        list_add(&arguments->values[option], value ? value : "");
    }
}

const char *argument(const struct arguments *arguments, enum data_option option)
{
    struct list values = arguments->values[option];
    return values.count ? values.items[values.count - 1] : NULL;
}

double argument_number(const struct arguments *arguments, enum data_option option, double otherwise)
{
    return argument(arguments, option) ? strtod(argument(arguments, option), NULL) : otherwise;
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
            printf("  %-36s %s\n", text_format("%s %s", options[option].name, value ? value : ""),
                   options[option].help);
    }
}
