#include "tool/cli/verbs.h"

#include "base/arena.h"
#include "format/hash.h"
#include "os/os.h"
#include "tool/model/summary.h"
#include "tool/output/json.h"
#include "tool/output/table.h"
#include "tool/system/subprocess.h"
#include "tool/system/terminal.h"

#include <stdio.h>
#include <time.h>

enum {
    SCREEN_FILES = 17 /* with the rest, what fits in 24 lines */
};

struct watch {
    const struct arguments *arguments;
    uint64_t last_digest; /* an update is a report that differs from the last */
    uint64_t updates;
    bool has_start;
    uint64_t start; /* lines covered at the first look */
};

static void draw(struct watch *watch, const cJSON *report, const char *errors)
{
    char clock[16];
    time_t now = time(NULL);
    strftime(clock, sizeof clock, "%H:%M:%S", localtime(&now));
    if (terminal_is_present())
        fputs("\033[H\033[2J", stdout);
    if (!report) {
        const char *cause = text_field(errors, "profcc-data: error: ", "\n");
        printf("%s  waiting: %s\n", clock, cause ? cause : errors);
        return;
    }
    struct summary summary = json_report_summary(report);
    uint64_t covered = summary.total.tallies[MEASURE_LINES].covered;
    if (!watch->has_start || watch->start > covered)
        watch->start = covered;
    watch->has_start = true;
    printf("%s  +%s  ", clock, counted(covered - watch->start, "line"));
    table_print_totals(stdout, &summary);
    if (terminal_is_present()) {
        putchar('\n');
        table_print(stdout, &summary, SCREEN_FILES, true);
    }
}

/* Each look is a report in a process of its own, so that neither its errors nor its memory stay. */
static void look(struct watch *watch, struct list command)
{
    struct outcome outcome = subprocess_try(command);
    const char *output = outcome.status ? outcome.errors : buffer_text(&outcome.output);
    const cJSON *report = outcome.status ? NULL : json_parse(output);
    uint64_t digest = hash_bytes(1, output, text_bytes(output).size);
    if (digest == watch->last_digest)
        return;
    watch->last_digest = digest;
    watch->updates++;
    if (!argument(watch->arguments, OPTION_JSON))
        draw(watch, report, outcome.errors);
    else if (report)
        puts(json_for_terminal(cJSON_PrintUnformatted(report)));
    if (*outcome.errors && (report || argument(watch->arguments, OPTION_JSON)))
        fprintf(stderr, "%s\n", outcome.errors);
    finish_output();
}

int verb_watch(const struct arguments *arguments)
{
    double interval = argument_number(arguments, OPTION_INTERVAL, 1);
    uint64_t wanted = (uint64_t)argument_number(arguments, OPTION_UPDATES, 0);
    struct list command = {0};
    list_add(&command, arguments->own_path);
    list_add_words(&command, "report --json --no-config");
    list_extend(&command, arguments_repeat(arguments, SELECTION_OPTIONS));
    list_add(&command, "--");
    list_extend(&command, arguments->paths);

    struct watch watch = {.arguments = arguments};
    for (;; pcc_sleep((unsigned)(1000 * interval))) {
        struct arena_mark mark = arena_mark();
        look(&watch, command);
        arena_release(mark);
        if (watch.updates == wanted)
            return 0;
    }
}
