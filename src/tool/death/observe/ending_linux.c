#include "tool/death/observe/ending.h"

#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "tool/model/demangle.h"
#include "tool/model/filter.h"
#include "tool/system/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    KEPT_FRAMES = 64,
    KEPT_THREADS = 1000
};

static void add_calls(struct ending *ending, const struct code_site *site, int64_t count)
{
    uintptr_t key = (uintptr_t)site;
    void **place = map_place(&ending->by_site, KEY_OF(key));
    if (!*place) {
        *HEAP_PUSH(ending->unfinished, ending->unfinished_count) = (struct unfinished){site, 0};
        *place = (void *)(uintptr_t)ending->unfinished_count;
    }
    ending->unfinished[(uintptr_t)*place - 1].count += count;
}

void ending_add_birth(struct ending *ending, const struct backtrace *trace)
{
    const char *innermost = trace->stack.count ? trace->stack.sites[0]->symbol : NULL;
    ending->is_guest = innermost && text_matches(innermost, "*vfork*");
    for (size_t i = 0; i < trace->counting.count && trace->is_whole; i++)
        add_calls(ending, trace->counting.sites[i], -1);
}

static bool is_within(struct stack stack, const char *functions)
{
    for (size_t i = 0; i < stack.count && i < KEPT_FRAMES; i++)
        if (stack.sites[i]->symbol && text_matches_any(stack.sites[i]->symbol, functions))
            return true;
    return false;
}

void ending_add_thread(struct ending *ending, const struct backtrace *trace, bool is_cause)
{
    struct stack stack = trace->counting;
    ending->has_gaps |= !trace->is_whole;
    ending->exits |= is_within(trace->stack, "exit __GI_exit");
    for (size_t i = 0; i < stack.count; i++)
        add_calls(ending, stack.sites[i], 1);
    is_cause |= is_within(trace->stack, "_exit _Exit __GI__exit");
    if (!stack.count || (ending->thread_count >= KEPT_THREADS && !is_cause))
        return;
    if (stack.count > KEPT_FRAMES)
        stack.count = KEPT_FRAMES;
    stack.sites =
        (const struct code_site **)heap_copy((void *)stack.sites, stack.count * sizeof(void *));
    struct stack *last = HEAP_PUSH(ending->threads, ending->thread_count);
    *last = is_cause && ending->thread_count > 1 ? ending->threads[0] : stack;
    if (is_cause)
        ending->threads[0] = stack;
}

struct ending ending_copy(const struct ending *ending)
{
    struct ending copy = {.has_gaps = ending->has_gaps, .is_guest = ending->is_guest};
    for (size_t i = 0; i < ending->unfinished_count; i++)
        add_calls(&copy, ending->unfinished[i].site, ending->unfinished[i].count);
    return copy;
}

struct death ending_death(const struct ending *ending, const struct memory_map *map, int process,
                          const char *cause)
{
    return (struct death){(uint32_t)process,  cause,
                          !ending->has_gaps,  ending->is_guest,
                          ending->threads,    ending->thread_count,
                          ending->unfinished, ending->unfinished_count,
                          map->parts,         map->part_count};
}

#define NAMED(signal) {signal, #signal}

const char *ending_cause(const struct ending *ending, int status)
{
    static const struct {
        int number;
        const char *name;
    } signals[] = {NAMED(SIGABRT), NAMED(SIGALRM),   NAMED(SIGBUS),  NAMED(SIGFPE),
                   NAMED(SIGHUP),  NAMED(SIGILL),    NAMED(SIGINT),  NAMED(SIGKILL),
                   NAMED(SIGPIPE), NAMED(SIGPROF),   NAMED(SIGQUIT), NAMED(SIGSEGV),
                   NAMED(SIGSYS),  NAMED(SIGTERM),   NAMED(SIGTRAP), NAMED(SIGUSR1),
                   NAMED(SIGUSR2), NAMED(SIGVTALRM), NAMED(SIGXCPU), NAMED(SIGXFSZ)};
    if (!WIFSIGNALED(status))
        return ending->exits ? "exit" : "_exit";
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == WTERMSIG(status))
            return signals[i].name;
    return text_format("SIG%d", WTERMSIG(status));
}

void ending_free(struct ending *ending)
{
    for (size_t i = 0; i < ending->thread_count; i++)
        free((void *)ending->threads[i].sites);
    free(ending->threads);
    free(ending->unfinished);
    map_free(&ending->by_site);
    *ending = (struct ending){0};
}

static void add_line(struct buffer *text, const char *function, const char *place)
{
    buffer_add_text(
        text,
        terminal_cell(text_format("    %s %s",
                                  *function ? demangle(text_field(function, "", "@")) : "?", place),
                      0));
    buffer_add_char(text, '\n');
}

void backtrace_print(const struct backtrace *trace, int process, int thread)
{
    struct buffer text = {0};
    const char *program = path_base(file_real_path(text_format("/proc/%d/exe", thread)));
    buffer_add_text(&text, text_format("  %s (process %d), thread %d:\n", terminal_cell(program, 0),
                                       process, thread));
    for (size_t i = 0; i < trace->stack.count && i < KEPT_FRAMES; i++) {
        const struct code_site *site = trace->stack.sites[i];
        if (!site->count)
            add_line(&text, site->symbol ? site->symbol : "",
                     text_format("in %s", path_base(site->module)));
        for (const struct position *at = site->positions; at < site->positions + site->count; at++)
            add_line(&text, at->function,
                     text_format("at %s:%lu",
                                 short_path(path_tidy(path_join(at->folder, at->name))),
                                 (unsigned long)at->line));
    }
    if (trace->stack.count > KEPT_FRAMES)
        buffer_add_text(
            &text,
            text_format("    (and %s)\n", counted(trace->stack.count - KEPT_FRAMES, "more frame")));
    fputs(buffer_text(&text), stderr);
}
