#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "tool/cli/data.h"
#include "tool/cli/verbs.h"
#include "tool/collect/collect.h"
#include "tool/system/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct question {
    const char *file;
    uint32_t line;
    const char *path; /* of the source, once it is known */
    struct runner {
        const char *name;
        uint64_t count;
    } *runners;
    size_t count;
};

static void ask_run(void *context, const char *name, struct coverage *run)
{
    struct question *question = context;
    const struct source *source = coverage_find(run, question->file);
    if (!source)
        return;
    if (question->path && !text_equal(question->path, source->path))
        fail("%s could mean any of %s, %s", question->file, short_path(question->path),
             short_path(source->path));
    if (!question->path)
        question->path = heap_text(source->path);
    const struct line *line = source_line_at(source, question->line);
    if (line && line->count)
        *HEAP_PUSH(question->runners, question->count) =
            (struct runner){heap_text(name), line->count};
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
    if (line < 1 || line > INT32_MAX || *end || colon == text)
        fail("say which line: profcc-data who --line FILE:LINE");
    struct question question = {.file = text_copy(text, (size_t)(colon - text)),
                                .line = (uint32_t)line};
    if (file_status(question.file).kind == FILE_REGULAR)
        question.file = question.path = path_tidy(path_with_slashes(file_real_path(question.file)));
    return question;
}

static void print_json(const struct question *question, const struct inventory *data)
{
    cJSON *document = json_document();
    json_add_text(document, "path", question->path);
    json_add_count(document, "line", question->line);
    cJSON *runs = cJSON_AddArrayToObject(document, "runs");
    for (size_t i = 0; i < question->count; i++) {
        cJSON *run = json_add_item(runs);
        json_add_text(run, "name", question->runners[i].name);
        json_add_count(run, "count", question->runners[i].count);
    }
    data_add_skipped(data, document);
    json_print(document);
}

int verb_who(const struct arguments *arguments)
{
    struct question question = read_question(argument(arguments, OPTION_LINE));
    struct inventory data = data_find(arguments, false);
    struct selection selection = {.path_map = data.options->path_map};
    if (!data.run_labels.count)
        fail("found no named run; make some with 'profcc-data run --name NAME -- COMMAND'");
    list_add(&selection.filter.includes, question.file);
    collect_named_runs(&data, selection, ask_run, &question);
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
        printf("No named run has run %s:%" PRIu32 ".\n",
               terminal_cell(short_path(question.path), 0), question.line);
    return 0;
}
