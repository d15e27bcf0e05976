/* profcc-data's verbs. Each returns the exit status, or fails with status 1. */
#ifndef TOOL_CLI_VERBS_H
#define TOOL_CLI_VERBS_H

#include "tool/cli/arguments.h"

enum {
    STATUS_NO = 2 /* the question was answered, and the answer is no */
};

/* The options that choose what a report covers. */
#define SELECTION_OPTIONS                                                                          \
    "--all --binary --exclude --exclude-branches-by-pattern --exclude-function "                   \
    "--exclude-lines-by-pattern --exclude-throw-branches --include --name --no-markers "           \
    "--only-run "                                                                                  \
    "--path-map --since"

#define CONFIG_OPTIONS "--config --no-config"

/* Those that a configuration file may have, under the verb's name. */
#define REPORT_OPTIONS                                                                             \
    SELECTION_OPTIONS " --allow-skipped --cobertura --conditions --diff --diff-base --fail-under " \
                      "--fail-under-branches --fail-under-file --fail-under-functions "            \
                      "--fail-under-regions --functions --html --json --lcov --lcov-version "      \
                      "--markdown --missing --root --show --sonar --strict"
#define RUN_OPTIONS "--auto-name --clean --name --no-trace --output --report --timeout"

/* Those that write a form to a file. */
#define FORM_OPTIONS "--cobertura --lcov --markdown --sonar"

int verb_check(const struct arguments *arguments);
int verb_clean(const struct arguments *arguments);
int verb_merge(const struct arguments *arguments);
int verb_recover(const struct arguments *arguments);
int verb_report(const struct arguments *arguments);
int verb_run(const struct arguments *arguments);
int verb_snapshot(const struct arguments *arguments);
int verb_status(const struct arguments *arguments);
int verb_watch(const struct arguments *arguments);
int verb_who(const struct arguments *arguments);

#endif
