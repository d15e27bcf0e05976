#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "tool/cli/change.h"
#include "tool/cli/data.h"
#include "tool/cli/verbs.h"
#include "tool/cli/who_changed.h"
#include "tool/collect/each_run.h"
#include "tool/system/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct question {
    const char *file;
    uint32_t line, last_line;
    const char *path; /* of the source, once it is known */
    struct runner {
        const char *name;
        uint64_t count;
    } *runners;
    size_t count;
};

static void ask_run(void *context, const char *name, struct coverage *run, bool lacks_data)
{
    (void)lacks_data;
    struct question *question = context;
    const struct source *source = coverage_find(run, question->file);
    if (!source)
        return;
    if (question->path && !text_equal(question->path, source->path))
        fail("%s could mean any of %s, %s", question->file, short_path(question->path),
             short_path(source->path));
    if (!question->path)
        question->path = heap_text(source->path);
    uint64_t count = source_highest_count(source, question->line, question->last_line);
    if (count)
        *HEAP_PUSH(question->runners, question->count) = (struct runner){heap_text(name), count};
}

static int compare_runners(const void *left, const void *right)
{
    return strcmp(((const struct runner *)left)->name, ((const struct runner *)right)->name);
}

static struct question read_question(const char *text)
{
    const char *colon = text ? strrchr(text, ':') : NULL;
    char *end = NULL;
    long line = colon ? strtol(colon + 1, &end, 10) : 0;
    long last = end && *end == '-' ? strtol(end + 1, &end, 10) : line;
    if (!end || line < 1 || last < line || last > INT32_MAX || *end || colon == text)
        fail("say what to ask about: --line FILE:LINE, --line FILE:FIRST-LAST, --diff FILE or "
             "--diff-base REF");
    struct question question = {.file = text_copy(text, (size_t)(colon - text)),
                                .line = (uint32_t)line,
                                .last_line = (uint32_t)last};
    if (file_status(question.file).kind == FILE_REGULAR)
        question.file = question.path = path_tidy(path_with_slashes(file_real_path(question.file)));
    return question;
}

static void print_json(const struct question *question, const struct inventory *data)
{
    cJSON *document = json_document();
    json_add_text(document, "path", question->path);
    json_add_count(document, "line", question->line);
    json_add_count(document, "last_line", question->last_line);
    cJSON *runs = cJSON_AddArrayToObject(document, "runs");
    for (size_t i = 0; i < question->count; i++) {
        cJSON *run = json_add_item(runs);
        json_add_text(run, "name", question->runners[i].name);
        json_add_count(run, "count", question->runners[i].count);
    }
    data_add_skipped(data, document);
    json_print(document);
}

static struct inventory find_runs(const struct arguments *arguments)
{
    struct inventory data = data_find(arguments, false);
    if (!data.run_labels.count)
        fail("found no named run; make some with 'profcc-data run --name NAME -- COMMAND'");
    return data;
}

static void answer_for_change(const struct arguments *arguments)
{
    struct inventory data = find_runs(arguments);
    struct list names = who_changed(arguments, &data);
    if (!argument(arguments, OPTION_JSON)) {
        for (size_t i = 0; i < names.count; i++)
            puts(terminal_cell(names.items[i], 0));
        return;
    }
    cJSON *document = json_document();
    cJSON *runs = cJSON_AddArrayToObject(document, "runs");
    for (size_t i = 0; i < names.count; i++)
        json_add_text(json_add_item(runs), "name", names.items[i]);
    data_add_skipped(&data, document);
    json_print(document);
}

int verb_who(const struct arguments *arguments)
{
    if (change_is_given(arguments) && argument(arguments, OPTION_LINE))
        fail("give --line or a diff, not both");
    if (change_is_given(arguments)) {
        answer_for_change(arguments);
        return 0;
    }
    struct question question = read_question(argument(arguments, OPTION_LINE));
    struct inventory data = find_runs(arguments);
    struct selection selection = {.path_map = data.options->path_map};
    struct text_cache texts = {0};
    list_add(question.path ? &selection.only_paths : &selection.filter.includes, question.file);
    each_run_visit(&data, (struct run_visit){selection, &texts, ask_run, &question});
    text_cache_free(&texts);
    if (!question.path)
        fail("there is no file %s, and no named run has run a source of that name", question.file);
    array_sort(question.runners, question.count, sizeof *question.runners, compare_runners);
    if (argument(arguments, OPTION_JSON)) {
        print_json(&question, &data);
        return 0;
    }
    for (size_t i = 0; i < question.count; i++)
        puts(terminal_cell(question.runners[i].name, 0));
    if (!question.count)
        printf("No named run has run %s%s.\n", terminal_cell(short_path(question.path), 0),
               strrchr(argument(arguments, OPTION_LINE), ':'));
    return 0;
}
