#include "tool/store/work_tree.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/programs.h"
#include "tool/source/lexer.h"
#include "tool/system/subprocess.h"

#include <string.h>

/* Whatever the user's configuration says. */
#define DIFF_COMMAND                                                                               \
    "diff --no-color --no-ext-diff --no-textconv --no-relative --unified=0 "                       \
    "--inter-hunk-context=0 "                                                                      \
    "--find-renames --ignore-submodules"

#define PREFIX "b/"
#define SUBMODULE_MODE "160000 "

static struct outcome git_with(const char *folder, const char *words, struct list more)
{
    struct list command = {0};
    list_add_words(&command, "git -C");
    list_add(&command, folder);
    list_add_words(&command, words);
    list_extend(&command, more);
    return subprocess_try(command);
}

static struct outcome git(const char *folder, const char *words, const char *first,
                          const char *second)
{
    return git_with(
        folder, words,
        (struct list){(const char *[]){first, second}, (size_t)(first != NULL) + (second != NULL)});
}

static const char *first_line(struct outcome outcome)
{
    return text_field(buffer_text(&outcome.output), "", "\r\n");
}

static struct list entries_of(const char *folder, const char *words)
{
    struct outcome outcome = git(folder, words, NULL, NULL);
    struct list entries = {0};
    if (outcome.status)
        fail("git cannot list the files of %s: %s", folder, outcome.errors);
    for (size_t at = 0; at < outcome.output.size; at += strlen(outcome.output.data + at) + 1)
        list_add(&entries, outcome.output.data + at);
    return entries;
}

/* A repository, and the way to it from the outermost one, which ends in a slash or is empty. */
struct repository {
    const char *folder, *way;
    const char *commit; /* NULL if it is new */
};

static struct diff read_changes(struct repository repository, const char *words, struct list paths)
{
    struct list more = {0};
    struct diff diff = {0};
    list_add(&more, text_format("--src-prefix=a/%s", repository.way));
    list_add(&more, text_format("--dst-prefix=" PREFIX "%s", repository.way));
    list_add(&more, repository.commit);
    list_add(&more, "--");
    list_extend(&more, paths);
    struct outcome outcome = git_with(repository.folder, words, more);
    const char *problem =
        outcome.status ? outcome.errors : diff_read(buffer_bytes(&outcome.output), &diff);
    if (problem)
        fail("cannot read the output of git diff: %s", problem);
    return diff;
}

/* git hides the lines of a source that has the attribute "binary" or "-diff", or a NUL. */
static void add_changes(struct repository repository, struct diff *diff)
{
    struct diff own = read_changes(repository, DIFF_COMMAND, (struct list){0});
    struct list hidden = {0};
    size_t prefix = strlen(PREFIX) + strlen(repository.way);
    for (const struct changed_file *file = own.files; file < own.files + own.count; file++) {
        if (!file->is_opaque || !file->name || !*path_extension(file->name) ||
            language_of(file->name) == LANGUAGE_OTHER) {
            *ARENA_PUSH(diff->files, diff->count) = *file;
            continue;
        }
        list_add(&hidden, text_format(":(literal)%s", file->name + prefix));
        if (file->old_name)
            list_add(&hidden, text_format(":(literal)%s", file->old_name + prefix));
    }
    own =
        hidden.count ? read_changes(repository, DIFF_COMMAND " --text", hidden) : (struct diff){0};
    for (size_t i = 0; i < own.count; i++)
        *ARENA_PUSH(diff->files, diff->count) = own.files[i];
}

static void add_repository(struct repository repository, struct diff *diff);

static void add_submodule(struct repository outer, const char *name, struct diff *diff)
{
    struct repository inner = {path_join(outer.folder, name), text_format("%s%s/", outer.way, name),
                               NULL};
    if (file_status(path_join(inner.folder, ".git")).kind == FILE_MISSING)
        return;
    struct outcome entry = {0};
    if (outer.commit)
        entry = git_with(outer.folder, "--literal-pathspecs ls-tree",
                         (struct list){(const char *[]){outer.commit, "--", name}, 3});
    if (text_starts(buffer_text(&entry.output), SUBMODULE_MODE))
        inner.commit = text_field(buffer_text(&entry.output), "commit ", "\t");
    if (inner.commit && git(inner.folder, "cat-file -e", inner.commit, NULL).status)
        list_add(&diff->submodules, text_copy(inner.way, strlen(inner.way) - 1));
    else
        add_repository(inner, diff);
}

static void add_repository(struct repository repository, struct diff *diff)
{
    if (repository.commit)
        add_changes(repository, diff);
    struct list new = entries_of(repository.folder, "ls-files -z --others --exclude-standard");
    struct list tracked = entries_of(repository.folder, "ls-files -z --stage");
    for (size_t i = 0; i < tracked.count; i++) {
        const char *name = text_field(tracked.items[i], "\t", "");
        if (text_starts(tracked.items[i], SUBMODULE_MODE))
            add_submodule(repository, name, diff);
        else if (!repository.commit)
            list_add(&new, name);
    }
    for (size_t i = 0; i < new.count; i++)
        *ARENA_PUSH(diff->files, diff->count) = (struct changed_file){
            .name = text_format(PREFIX "%s%s", repository.way, new.items[i]), .is_new = true};
}

struct diff_base work_tree_diff(const char *folder, const char *base, struct diff *diff)
{
    if (!programs_find("git").count)
        fail("--diff-base needs git; install it by 'apt install git', or give a diff with --diff");
    struct outcome outcome = git(folder, "rev-parse --show-toplevel", NULL, NULL);
    if (outcome.status)
        fail("--diff-base needs a work tree of git: %s", outcome.errors);
    const char *top = first_line(outcome);
    outcome = git(top, "rev-parse --verify --quiet --end-of-options",
                  text_format("%s^{commit}", base), NULL);
    if (outcome.status)
        fail("git knows no commit '%s'; in a shallow clone, fetch it first", base);
    outcome = git(top, "merge-base", first_line(outcome), "HEAD");
    if (outcome.status)
        fail("'%s' and HEAD have no common ancestor; in a shallow clone, run 'git fetch "
             "--unshallow'",
             base);
    add_repository((struct repository){top, "", first_line(outcome)}, diff);
    return (struct diff_base){top, strlen(PREFIX), false};
}
