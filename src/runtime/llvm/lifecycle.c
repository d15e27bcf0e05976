/* The life of a module's profile: start-up, new threads, fork, exec, and the end. */
#include "format/signature.h"
#include "os/report.h"
#include "runtime/llvm/counts.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/llvm/spares.h"
#include "runtime/llvm/threads.h"
#include "runtime/llvm/values.h"
#include "runtime/process/module.h"
#include "runtime/process/mutex.h"
#include "runtime/process/process.h"
#include "runtime/process/thread_hook.h"

#define SHARING "this process shares its parent's counters"

PCC_PULLED_BY(pcc_llvm_runtime, RUNTIME_SIGNATURE "llvm " PROFCC_COMPILER);

enum {
    MANY_MODULES = 8,
    SPARES_FOR_SPEED = 2
};

static uint32_t first_process;
static bool prefers_spares, tried_spares;

static void prepare_fork(void)
{
    struct pcc_profile *profile = &pcc_profile;
    int saved = pcc_enter();
    pcc_process_before_fork();
    if (!tried_spares && profile->view && pcc_process_module_count() >= MANY_MODULES &&
        !pcc_process_is_filtered()) {
        struct pcc_turn turn;
        tried_spares = true;
        if (pcc_take_turn(&turn, &profile->mutex, false) && !profile->in_memory &&
            !profile->name.has_process && !pcc_module_is_confined(profile->path.bytes))
            pcc_spares_reserve(SPARES_FOR_SPEED);
        char *trial = pcc_spares_count() ? pcc_map_again(profile->view, pcc_image.size) : NULL;
        prefers_spares = trial != NULL;
        if (trial)
            pcc_unmap(trial, pcc_image.size);
        pcc_end_turn(&turn);
    }
    pcc_leave(saved);
}

static bool adopt_spare(void)
{
    char *spare = pcc_spares_take();
    return spare && pcc_profile_adopt_mapped(spare);
}

static bool find_child_a_segment(void)
{
    struct pcc_profile *profile = &pcc_profile;
    if (prefers_spares && !pcc_parent_is_visible())
        prefers_spares = false;
    if (prefers_spares && adopt_spare())
        return true;
    bool confined = pcc_module_is_confined(profile->path.bytes);
    bool has_spare = pcc_spares_count() > 0;
    struct claim *claim =
        confined ? NULL : pcc_profile_claim(&profile->name, true, has_spare ? NULL : SHARING);
    if (claim)
        pcc_profile_adopt(claim);
    if (claim || adopt_spare())
        return true;
    if (confined || has_spare)
        pcc_report(profile->path.bytes, "the profile's folder is out of reach", 0, SHARING);
    return false;
}

/* The child has one thread, so this needs no mutex. Each page that it writes to has to be copied,
 * so the calls on the way to a spare store only what changes. */
static void continue_in_child(void)
{
    struct pcc_profile *profile = &pcc_profile;
    int saved = pcc_enter();
    bool filtered = pcc_process_is_filtered();
    pcc_process_after_fork();
    profile->mutex = 0;
    profile->forked = true;
    profile->process = filtered ? 0 : pcc_process_id();
    if (profile->view) {
        if (!profile->overlaid)
            pcc_counts_drain_sections(NULL); /* those counts are the parent's to write */
        if (profile->observer)
            profile->observer->on_fork();
        pcc_threads_inherit(!filtered);
        pcc_threads_lead();
        if (profile->in_memory) {
            pcc_profile_forget();
        } else if (filtered || !find_child_a_segment()) {
            profile->borrowed = true;
            image_note(profile->view)->runs_started++;
            pcc_process_stay_atomic(&profile->member);
            pcc_profile_mark_race(NOTE_PROCESSES_RACED);
        }
        pcc_threads_continue();
        pcc_values_start(profile->view);
    }
    pcc_leave(saved);
}

/* Under a name with %p, each child that only went on to exec would leave a whole profile. So its
 * counts go to the first process's file, whose segments such children take turns in. */
static void vacate_file(void)
{
    static struct pcc_text vacated;
    struct pcc_profile *profile = &pcc_profile;
    bool has_threads =
        profile->thread_count && !profile->threads[profile->thread_count - 1].is_alias;
    if (!profile->view || profile->in_memory || profile->borrowed || has_threads ||
        !profile->forked || !profile->name.has_process || profile->name.process ||
        image_note(profile->view)->runs_started != 1 || image_note(profile->view)->flags ||
        pcc_module_is_confined(profile->path.bytes))
        return;
    char *old = pcc_map_again(profile->view, pcc_image.size);
    char *blank = pcc_image_blank();
    profile->name.process = first_process;
    struct claim *claim = old && blank ? pcc_profile_claim(&profile->name, true, NULL) : NULL;
    profile->name.process = 0;
    pcc_text_set(&vacated, profile->path.bytes);
    if (claim) {
        pcc_profile_adopt(claim);
        pcc_counts_move(profile->view, old, blank);
        image_note(old)->runs_started = 0;
        image_note(old)->flags = NOTE_VACATED;
    }
    if (old)
        pcc_unmap(old, pcc_image.size);
    pcc_free(blank, pcc_image.size);
    if (claim)
        pcc_claim_remove_vacated(vacated.bytes);
}

static void prepare_exec(void)
{
    struct pcc_turn turn;
    if (pcc_process_is_filtered())
        return;
    if (pcc_take_turn(&turn, &pcc_profile.mutex, false))
        vacate_file();
    pcc_end_turn(&turn);
}

static void enter_thread(void)
{
    pcc_threads_enter(pcc_sections.sees_first_count ? NULL : pcc_sections_thread_bias());
}

static void notice_race(void)
{
    pcc_profile_mark_race(NOTE_THREADS_RACED);
}

static void report_about_module(const char *problem, const char *outcome)
{
    static struct pcc_text module;
    pcc_module_path(&module);
    pcc_report(module.bytes, problem, 0, outcome);
}

static const char *default_name(void)
{
    static struct pcc_text beside;
    const char *name =
        pcc_sections.pattern && *pcc_sections.pattern ? pcc_sections.pattern : DEFAULT_PROFILE_NAME;
    /* rustc's own default would leave a file for each process. */
    if (pcc_profile.explicit_build && pcc_after(name, RUSTC_PROFILE_NAME))
        name = DEFAULT_PROFILE_NAME;
    if (!pcc_profile.stays_beside_module || pcc_is_absolute(name))
        return name;
    pcc_module_path(&beside);
    pcc_text_cut(&beside, pcc_base_offset(beside.bytes));
    pcc_text_add(&beside, name);
    return beside.bytes;
}

static void choose_name(void)
{
    const char *pattern = pcc_variable("LLVM_PROFILE_FILE");
    bool from_environment = pattern && *pattern;
    if (!from_environment)
        pattern = default_name();
    pcc_name_parse(&pcc_profile.name, pattern, pcc_profile.explicit_build);
    pcc_profile.name.says_continuous &= from_environment; /* profcc adds %c to the other */
}

static void open_profile(void)
{
    struct pcc_profile *profile = &pcc_profile;
    profile->usable = pcc_image_measure();
    if (!profile->usable) {
        report_about_module("its objects are not all in the profile format of " PROFCC_COMPILER,
                            "no profile is written; compile and link with one version of clang");
        return;
    }
    choose_name();
    profile->skips_exit =
        pcc_sections.manual && !profile->explicit_build && !profile->name.says_continuous;
    if (profile->skips_exit)
        pcc_profile_open_in_memory();
    else
        pcc_profile_open();
    pcc_threads_lead();
    if (!profile->view || profile->in_memory)
        return;
    if (pcc_module_may_lose_access(!profile->watches_access)) {
        struct pcc_turn turn;
        if (pcc_take_turn(&turn, &profile->mutex, false))
            pcc_spares_reserve(MAX_SPARES);
        pcc_end_turn(&turn);
    }
    if (!profile->overlaid && !pcc_sections_are_relocatable())
        report_about_module("its counters neither have pages of their own nor are relocatable",
                            "they are written only on a clean exit; compile and link it with "
                            "profcc and the same -fprofile-continuous flag");
}

static void start_profile(void)
{
    struct pcc_member *member = &pcc_profile.member;
    if (first_process)
        return;
    int saved = pcc_enter();
    pcc_profile.process = first_process = pcc_process_id();
    pcc_options_set();
    pcc_sections_find();
    pcc_module_find();
    if (pcc_sections.counters.size)
        open_profile();
    else if (pcc_profile.observer)
        choose_name();
    member->on_thread = enter_thread;
    member->before_exec = prepare_exec;
    member->on_race = notice_race;
    pcc_process_join(member);
    pcc_module_watch(prepare_fork, continue_in_child);
    pcc_threads_begin();
    pcc_leave(saved);
}

/* A library's constructor may start threads, which later run the program's code. */
void pcc_runtime_expect_thread(void)
{
    start_profile();
}

static void finish_profile(void)
{
    struct pcc_profile *profile = &pcc_profile;
    int saved = pcc_enter();
    bool unloading = pcc_module_is_unloading();
    if (unloading)
        pcc_threads_retire();
    pcc_process_leave(&profile->member, unloading);
    if (profile->view && !profile->overlaid)
        pcc_counts_drain_sections(
            profile->view); /* from objects that were compiled without relocation */
    if (profile->observer)
        profile->observer->on_end(unloading);
    if (profile->in_memory && !profile->skips_exit)
        pcc_profile_flush(true);
    else if (profile->view)
        image_note(profile->view)->runs_finished++;
    if (unloading) {
        pcc_threads_free();
        pcc_spares_free();
        pcc_profile_close();
        struct thread_bias *bias = pcc_sections_thread_bias();
        if (bias)
            bias->counters = bias->bitmap = 0;
    }
    pcc_leave(saved);
}
PCC_LIFETIME(start_profile, finish_profile);
