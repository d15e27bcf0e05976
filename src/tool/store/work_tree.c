#include "tool/store/work_tree.h"

#include "base/arena.h"
#include "base/programs.h"
#include "tool/system/subprocess.h"

#include <string.h>

/* Whatever the user's configuration says. */
#define DIFF_OPTIONS                                                                               \
    "--no-color --no-ext-diff --no-textconv --unified=0 --find-renames --ignore-submodules "       \
    "--src-prefix=a/ --dst-prefix=b/"

static struct outcome git(const char *folder, const char *words, const char *revision,
                          const char *after)
{
    struct list command = {0};
    list_add_words(&command, "git -C");
    list_add(&command, folder);
    list_add_words(&command, words);
    if (revision)
        list_add(&command, revision);
    if (after)
        list_add(&command, after);
    return subprocess_try(command);
}

static const char *first_line(struct outcome outcome)
{
    return text_field(buffer_text(&outcome.output), "", "\r\n");
}

const char *work_tree_diff(const char *folder, const char *base, struct diff *diff)
{
    if (!programs_find("git").count)
        fail("--diff-base needs git; install it, or give a diff with --diff");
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
    outcome = git(top, "diff " DIFF_OPTIONS, first_line(outcome), "--");
    const char *problem =
        outcome.status ? outcome.errors : diff_read(buffer_bytes(&outcome.output), diff);
    if (problem)
        fail("cannot read the output of git diff: %s", problem);

    outcome = git(top, "ls-files -z --others --exclude-standard --exclude=CMakeFiles", NULL, NULL);
    if (outcome.status)
        fail("git cannot list the new files: %s", outcome.errors);
    diff->has_prefixes = true;
    for (size_t at = 0; at < outcome.output.size; at += strlen(outcome.output.data + at) + 1)
        *ARENA_PUSH(diff->files, diff->count) = (struct changed_file){
            .name = text_format("b/%s", outcome.output.data + at), .is_new = true};
    return top;
}
