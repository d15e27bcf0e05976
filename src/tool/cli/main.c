#include "base/process.h"
#include "tool/cli/config.h"
#include "tool/cli/verbs.h"

#include <stdio.h>

static const struct verb {
    const char *name;
    int (*run)(const struct arguments *arguments);
    const char *usage, *options, *purpose, *example;
} verbs[] = {
    {"run", verb_run, "[OPTION...] -- COMMAND...", RUN_OPTIONS " " CONFIG_OPTIONS,
     "Run a command, keep its profiles in one place, and see where it dies",
     "--clean --report --timeout 60 -- make check"},
    {"report", verb_report, "[OPTION...] [PATH...]", REPORT_OPTIONS " " CONFIG_OPTIONS,
     "Show the coverage of each source file", "--exclude tests --html coverage"},
    {"who", verb_who, "--line FILE:LINE | --diff FILE | --diff-base REF [OPTION...] [PATH...]",
     "--binary --diff --diff-base --exclude --json --line --path-map " CONFIG_OPTIONS,
     "List the named runs that ran a line, or that a change could affect", "--diff-base main"},
    {"merge", verb_merge, "-o OUT [OPTION...] [PATH...]", "--json --output --path-map --strict",
     "Make what -fprofile-use takes: a file for clang, a folder for gcc", "-o trained"},
    {"recover", verb_recover, "[OPTION...] [PATH...]", "--json --path-map",
     "Add the journals of dead programs to their .gcda files", "build"},
    {"status", verb_status, "[OPTION...] [PATH...]", "--detail --json",
     "List each module: its runs, whether one is live, and how much has run", "--json"},
    {"check", verb_check, "[OPTION...] BINARY", "--json",
     "Say whether a program's counts will survive a kill", "./server"},
    {"snapshot", verb_snapshot, "-o DIR [OPTION...] [PATH...]", "--json --output --path-map",
     "Copy the counts so far, without touching running programs",
     "-o before && ./send-request && profcc-data report --since before"},
    {"watch", verb_watch, "[OPTION...] [PATH...]",
     SELECTION_OPTIONS " --interval --json --updates " CONFIG_OPTIONS,
     "Show coverage climbing while a program runs", "--include src --interval 0.5"},
    {"clean", verb_clean, "[OPTION...] [PATH...]", "--dry-run --json",
     "Remove the profiles, .gcda files and journals that are not live", "--dry-run build"},
};

static const char paths_help[] =
    "A PATH is a profile, a journal, or a folder to search; the default is the current one.\n";

static void print_overview(void)
{
    puts("profcc-data turns the profiles of clang and gcc programs into answers.\n\n"
         "Usage: profcc-data VERB [OPTION...] [PATH...]\n");
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        printf("  %-9s %s\n", verbs[i].name, verbs[i].purpose);
    printf("\n%s'profcc-data VERB --help' has the options and an example.\n", paths_help);
}

static void print_help(const struct verb *verb)
{
    printf("%s.\n\nUsage: profcc-data %s %s\n%s\n", verb->purpose, verb->name, verb->usage,
           text_ends(verb->usage, "[PATH...]") ? paths_help : "");
    arguments_print_help(verb->options);
    printf("\nExample:\n  profcc-data %s %s\n", verb->name, verb->example);
}

static const struct verb *find_verb(const char *name)
{
    struct list names = {0};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (name && text_equal(name, verbs[i].name))
            return &verbs[i];
        list_add(&names, verbs[i].name);
    }
    fail("%s; allowed: %s", name ? text_format("unknown verb '%s'", name) : "a verb is needed",
         list_join(names, ", "));
}

static int run_verb(int argc, char **argv)
{
    const struct verb *verb = find_verb(argc > 1 ? argv[1] : NULL);
    struct arguments arguments = {.verb = verb->name, .own_path = process_own_path(argv[0])};
    arguments_parse(&arguments, (struct list){(const char **)argv + 2, (size_t)argc - 2},
                    verb->options);
    if (argument(&arguments, OPTION_HELP)) {
        print_help(verb);
        return 0;
    }
    if (option_is_among(OPTION_CONFIG, verb->options))
        config_load(&arguments, verb->options);
    if (text_starts(verb->usage, "-o") && !argument(&arguments, OPTION_OUTPUT))
        fail("say where to write: profcc-data %s %s", verb->name, verb->usage);
    return verb->run(&arguments);
}

int main(int argc, char **argv)
{
    message_set_program("profcc-data");
    int status = 0;
    if (argc > 1 && text_matches_any(argv[1], "--help -h help"))
        print_overview();
    else if (argc > 1 && text_equal(argv[1], "--version"))
        puts("profcc-data " PROFCC_VERSION);
    else
        status = run_verb(argc, argv);
    finish_output();
    return status;
}
