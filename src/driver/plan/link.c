#include "driver/plan/link.h"

#include "base/path.h"

#include <string.h>

struct runtime_recipe link_recipe(const struct facts *facts, const char *format,
                                  const char *archive)
{
    const struct compiler *compiler = &facts->compiler;
    const char *windows = plan_is_msvc(facts) ? "msvc" : "mingw";
    return (struct runtime_recipe){
        .format = format,
        .system = facts->target.row->format == FORMAT_ELF ? "elf" : windows,
        .instrumenter = facts->instrumenter
                            ? facts->instrumenter
                            : text_format("%s %s", family_names[compiler->family],
                                          compiler->version ? compiler->version : ""),
        .builder = compiler,
        .archive = archive,
    };
}

void link_add_word(struct list *flags, const char *word)
{
    if (strchr(word, ',')) {
        list_add(flags, "-Xlinker");
        list_add(flags, word);
    } else {
        list_add(flags, text_format("-Wl,%s", word));
    }
}

static bool lists_c_library(const struct job *job)
{
    for (size_t i = 0; i < job->link_files.count; i++)
        if (text_matches_any(path_base(job->link_files.items[i]), "libc.a libc.so*"))
            return true;
    return list_contains(job->libraries, "c");
}

bool link_lacks_c_library(const struct facts *facts)
{
    const struct job *job = &facts->job;
    return job->links && job->no_default_libraries && !job->partial_link &&
           facts->target.row->format == FORMAT_ELF && !lists_c_library(job);
}

bool link_user_wraps(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->command->count; i++) {
        const char *word = plan->command->words[i].text;
        if (word && strstr(word, "wrap") &&
            text_matches(text_format("%s,", word), text_format("*-wrap?%s,*", name)))
            return true;
    }
    return false;
}

bool link_has_shared_c_library(const struct facts *facts)
{
    const struct job *job = &facts->job;
    return !job->static_program && !facts->link_is_unknown &&
           (!job->no_default_libraries || list_contains(job->libraries, "c"));
}

void link_watched_calls(const struct facts *facts, struct plan *plan, struct runtime_recipe *recipe)
{
    list_add(
        &plan->link_flags,
        "-Wl,--wrap=execv,--wrap=execvp,--wrap=execve,--wrap=execl,--wrap=execlp,--wrap=execle");
    list_add(&plan->link_flags, "-Wl,--wrap=prctl");
    if (plan_is_x86_64_linux(facts) && !link_user_wraps(plan, "syscall")) {
        list_add(&recipe->flags, "-DPROFCC_WRAPS_SYSCALL");
        list_add(&plan->link_flags, "-Wl,--wrap=syscall");
    }
    if (!link_has_shared_c_library(facts))
        return;
    list_add(&recipe->flags, "-DPROFCC_WRAPS_DLOPEN");
    list_add(&plan->link_flags, "-Wl,--wrap=dlopen");
    if (plan_is_x86_64_linux(facts) && !link_user_wraps(plan, "dlsym")) {
        list_add(&recipe->flags, "-DPROFCC_WRAPS_DLSYM");
        list_add(&plan->link_flags, "-Wl,--wrap=dlsym");
    }
    /* Before 2.34, glibc has dlopen and dlsym there. A script keeps the name from CMake. */
    link_add_word(&plan->link_flags, facts->toolchain->file("dl.ld", "INPUT(AS_NEEDED(-ldl))\n"));
}

void link_runtime(const struct facts *facts, struct plan *plan, const char *archive,
                  const char *symbols)
{
    const struct job *job = &facts->job;
    struct list names = text_split(symbols, ' ');
    for (size_t i = 0; i < names.count; i++)
        list_add(
            &plan->link_flags,
            text_format("-Wl,%s%s", plan_is_msvc(facts) ? "/include:" : "-u,", names.items[i]));
    /* As an input it would fall under a sticky -x, and would make gcc rename its side files. */
    link_add_word(&plan->link_flags, archive);
    if (!job->no_default_libraries || plan_is_msvc(facts))
        return;
    if (job->static_program) /* rustc ends even such a link with -Bdynamic */
        list_add(&plan->link_flags, "-Wl,-Bstatic");
    for (size_t i = 0; i < job->link_files.count; i++)
        if (text_matches_any(path_base(job->link_files.items[i]), "libc.a libc.so*"))
            link_add_word(&plan->link_flags, job->link_files.items[i]);
    for (size_t i = 0; i < job->libraries.count; i++)
        if (text_matches_any(job->libraries.items[i], "c gcc gcc_s gcc_eh msvcrt ucrt kernel32"))
            list_add(&plan->link_flags, text_format("-l%s", job->libraries.items[i]));
}
