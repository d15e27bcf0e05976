#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "tool/cli/data.h"
#include "tool/cli/verbs.h"
#include "tool/death/observe/observer.h"
#include "tool/store/build_folders.h"
#include "tool/store/documentation_tests.h"
#include "tool/store/inventory.h"
#include "tool/store/named_runs.h"
#include "tool/system/supervision.h"

#include <stdio.h>

/* Only where profcc links no runtime of its own does the name have to ask for continuous mode. */
#if defined __linux__ || defined _WIN32
#define PROFILE_NAME "default_%m.profraw"
#else
#define PROFILE_NAME "default_%m%c.profraw"
#endif

static const char *timeout;
static intptr_t observer;

static void before_kill(struct ids processes)
{
    warn("the command has not ended after %s seconds, and is being killed%s", timeout,
         observer ? "; its threads were here:" : "");
    if (observer)
        observer_before_kill(processes);
}

/* A value that an outer `run` has set is not the user's. Returns whether the variable was free. */
static bool set_unless_chosen(const char *variable, const char *value)
{
    const char *our_variable = text_format("PROFCC_RUN_%s", variable);
    const char *present = process_variable(variable);
    const char *ours = process_variable(our_variable);
    if (present && !(ours && text_equal(present, ours)))
        return false;
    process_set_variable(variable, value);
    process_set_variable(our_variable, value);
    return true;
}

/* Returns the folder that the data is to go to. */
static const char *direct_data(const char *output, const char *name)
{
    const char *folder = name ? named_run_prepare(output, name) : output;
    if (set_unless_chosen("LLVM_PROFILE_FILE", path_join(folder, PROFILE_NAME)))
        documentation_tests_prepare(folder);
    else if (name)
        warn("LLVM_PROFILE_FILE is set, so --name cannot keep clang's data apart");
    if (name && !set_unless_chosen("GCOV_PREFIX", folder))
        warn("GCOV_PREFIX is set, so --name cannot keep gcc's data apart");
    return folder;
}

/* gcc's data is beside the objects, which are below the current folder or where the command leads.
 */
static struct arguments for_verb(const struct arguments *arguments, const char *verb,
                                 const char *output)
{
    struct arguments other = {.verb = verb, .own_path = arguments->own_path};
    const char *pattern = process_variable("LLVM_PROFILE_FILE");
    const char *places[] = {output, pattern ? path_folder(text_field(pattern, "", "%")) : NULL,
                            process_variable("GCOV_PREFIX")};
    const char *current = path_join(file_real_path("."), "");
    list_add(&other.paths, ".");
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] && file_status(places[i]).kind == FILE_FOLDER &&
            !text_starts(path_join(file_real_path(places[i]), ""), current) &&
            (!i || text_equal(verb, "report")))
            list_add(&other.paths, places[i]);
    list_extend(&other.paths, build_folders_of(arguments->paths));
    return other;
}

/* As a process of its own, so that its failure cannot hide the command's status. */
static int report(const struct arguments *arguments, const char *output)
{
    struct list command = {0};
    list_add(&command, arguments->own_path);
    list_add(&command, "report");
    list_extend(&command, arguments_repeat(arguments, CONFIG_OPTIONS));
    list_add(&command, "--");
    list_extend(&command, for_verb(arguments, "report", output).paths);
    return process_run(command, CAPTURE_NOTHING, &(struct buffer){0});
}

static int supervise_and_report(const struct arguments *arguments, const char *output)
{
    bool reports = argument(arguments, OPTION_REPORT) != NULL;
    struct command_end end = supervise(
        &(struct supervision){arguments->paths, argument_number(arguments, OPTION_TIMEOUT, 0),
                              observer, reports, before_kill, observer_during_kill});
    if (observer)
        observer_after_kill();
    int verdict = reports ? report(arguments, output) : 0;
    if (end.signal)
        supervision_die_of(end.signal);
    return end.status ? end.status : verdict;
}

int verb_run(const struct arguments *arguments)
{
    struct list command = arguments->paths;
    const char *output = argument(arguments, OPTION_OUTPUT);
    output = path_tidy(path_with_slashes(path_absolute(output ? output : RUN_OUTPUT_NAME)));
    timeout = argument(arguments, OPTION_TIMEOUT);
    bool has_timeout = argument_number(arguments, OPTION_TIMEOUT, 0) > 0;
    if (!command.count)
        fail("say what to run: profcc-data run [OPTION...] -- COMMAND...");
    if (argument(arguments, OPTION_AUTO_NAME) && argument(arguments, OPTION_NAME))
        fail("give --name or --auto-name, not both");
    if (strchr(output, '%'))
        fail("a profile's name cannot have the %% of %s; give -o another folder", output);
    if (!folder_make(output, false))
        fail("cannot make %s: %s", output, strerror(errno));
    if (argument(arguments, OPTION_CLEAN)) {
        struct arguments cleaning = for_verb(arguments, "clean", output);
        if (data_clean(&cleaning).failed)
            fail("the old data could not all be removed, so the command was not run");
    }
    const char *folder = direct_data(output, argument(arguments, OPTION_AUTO_NAME)
                                                 ? list_join(command, " ")
                                                 : argument(arguments, OPTION_NAME));
    if (!argument(arguments, OPTION_NO_TRACE))
        observer = observer_start(path_join(folder, RECORD_NAME));
    if (has_timeout || argument(arguments, OPTION_REPORT) || supervision_is_needed())
        return supervise_and_report(arguments, output);
    process_replace(command);
    return status_of_failed_start(command.items[0]);
}
