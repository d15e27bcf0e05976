#include "runtime/llvm/run.h"

#include "os/report.h"
#include "runtime/llvm/counts.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/llvm/spares.h"
#include "runtime/llvm/threads.h"
#include "runtime/process/module.h"
#include "runtime/process/process.h"

/* For each slot, its segment as it was before the counts that this process can still drop or move.
 */
static char *baselines[1 + THREAD_SLOTS];

/* What has been kept since the last reset, which LLVM's runtime would still have in its counters.
 */
static char *kept;
static bool dumped;

static size_t slot_count(void)
{
    return pcc_profile.view ? 1 + pcc_profile.thread_count : 0;
}

/* NULL if the slot has no counts of this run's own. */
static char *segment_in(size_t slot)
{
    if (!baselines[slot] || (slot && pcc_profile.threads[slot - 1].is_alias))
        return NULL;
    if (slot)
        return pcc_profile.threads[slot - 1].view;
    return pcc_profile.borrowed ? NULL : pcc_profile.view;
}

static void take_baseline(size_t slot, const char *segment)
{
    if (baselines[slot])
        pcc_counts_assign(baselines[slot], segment);
    else
        baselines[slot] = pcc_counts_copy(segment);
}

/* Without a system call, as a child may not be allowed any. */
static void forget_kept(void)
{
    if (kept) {
        pcc_fill(kept + pcc_image.calls, 0, pcc_image.size - pcc_image.calls);
        pcc_image_write_counts(kept);
    }
}

static void drop_counts(void)
{
    for (size_t slot = 0; slot < slot_count(); slot++)
        if (segment_in(slot))
            pcc_counts_assign(segment_in(slot), baselines[slot]);
}

static void end_run(bool unloading)
{
    if (dumped && pcc_profile_is_own())
        drop_counts();
    for (size_t slot = 0; unloading && slot <= pcc_profile.thread_count; slot++)
        pcc_free(baselines[slot], pcc_image.size);
    if (unloading)
        pcc_free(kept, pcc_image.size);
}

static void observe(void)
{
    static const struct pcc_observer observer = {take_baseline, forget_kept, end_run};
    pcc_profile.observer = &observer;
}
PCC_OPTION(observe);

void pcc_run_begin_call(struct pcc_turn *turn)
{
    struct thread_bias *bias = pcc_sections_thread_bias();
    if (bias)
        pcc_threads_enter(bias);
    pcc_take_turn(turn, &pcc_profile.mutex, pcc_process_is_filtered());
    if (pcc_profile.view && !pcc_profile.overlaid)
        pcc_counts_drain_sections(pcc_profile.view);
}

bool pcc_run_is_like_upstream(void)
{
    return !pcc_profile.explicit_build && !pcc_profile.name.says_continuous;
}

static bool can_reach_file(void)
{
    return !pcc_process_is_filtered() && !pcc_module_is_confined(pcc_profile.path.bytes);
}

/* A byte of counters is cleared when its code runs, and a bitmap's bits are set. */
static void move_marks(char *to, char *live, char *baseline, const char *staying)
{
    for (size_t at = has_byte_counters() ? pcc_image.counters : pcc_image.bitmap;
         at < pcc_image.names; at++) {
        unsigned char blank = at < pcc_image.counters + pcc_sections.counters.size ? 0xff : 0;
        unsigned char marks = (unsigned char)((baseline[at] ^ blank) & ~(staying[at] ^ blank));
        to[at] = (char)(((to[at] ^ blank) | marks) ^ blank);
        live[at] = (char)(((live[at] ^ blank) & ~marks) ^ blank);
        baseline[at] = (char)(baseline[at] ^ marks);
    }
}

static void move_sums(volatile uint64_t *to, volatile uint64_t *live, uint64_t *baseline,
                      const uint64_t *staying)
{
    for (size_t i = pcc_image.counters / 8; i < pcc_image.bitmap / 8; i++) {
        uint64_t count = baseline[i] > staying[i] ? baseline[i] - staying[i] : 0;
        if (!count)
            continue;
        live[i] = live[i]; /* takes any page fault now */
        to[i] += count;
        live[i] -= count;
        baseline[i] -= count;
    }
}

/* Moves what the process's segment holds from before the last reset to another segment of its file.
 */
static void set_earlier_counts_aside(void)
{
    struct pcc_profile *profile = &pcc_profile;
    char *baseline = slot_count() && segment_in(0) ? baselines[0] : NULL;
    if (!baseline || pcc_image.version & PROFRAW_TEMPORAL || !can_reach_file())
        return;
    if (!kept)
        kept = pcc_image_blank();
    if (!kept || pcc_same(baseline + pcc_image.counters, kept + pcc_image.counters,
                          pcc_image.names - pcc_image.counters))
        return;
    intptr_t hold = 0;
    char *aside = profile->in_memory ? pcc_image_blank() : pcc_profile_add_segment(&hold);
    if (!aside)
        return;
    if (!has_byte_counters())
        move_sums((void *)aside, (void *)profile->view, (void *)baseline, (void *)kept);
    move_marks(aside, profile->view, baseline, kept);
    if (!profile->in_memory) {
        pcc_unmap(aside, pcc_image.size);
        pcc_release(hold);
    } else { /* a file has them already */
        pcc_profile_set_flushed(baseline);
        pcc_free(aside, pcc_image.size);
    }
}

static bool has_new_counts(void)
{
    bool has = false;
    for (size_t slot = 0; slot < slot_count() && !has; slot++)
        has = segment_in(slot) &&
              !pcc_same(segment_in(slot) + pcc_image.counters, baselines[slot] + pcc_image.counters,
                        pcc_sections.counters.size);
    return has;
}

void pcc_run_reset(void)
{
    static bool reported;
    if (pcc_profile.view && (pcc_profile.borrowed || !pcc_profile_is_own())) {
        if (!reported && !pcc_process_is_filtered())
            pcc_report(pcc_profile.path.bytes, "this process shares its counters with another", 0,
                       "they are not reset");
        reported = true;
        return;
    }
    if (pcc_profile.view && has_new_counts())
        pcc_profile_mark(NOTE_RESET);
    drop_counts();
    forget_kept();
    dumped = false;
    if (!pcc_profile.view && pcc_profile.usable)
        pcc_counts_drain_sections(NULL);
    if (pcc_profile.threads_share)
        set_earlier_counts_aside();
}

static void add_new_counts(char *to)
{
    for (size_t slot = 0; slot < slot_count(); slot++)
        if (segment_in(slot))
            pcc_counts_add(to, segment_in(slot), baselines[slot]);
}

bool pcc_run_keep(void)
{
    if (pcc_profile.in_memory && !pcc_profile_flush(false))
        return false;
    if (!kept && pcc_profile.view && !pcc_process_is_filtered())
        kept = pcc_image_blank();
    if (kept)
        add_new_counts(kept);
    for (size_t slot = 0; slot < slot_count(); slot++)
        if (segment_in(slot))
            take_baseline(slot, segment_in(slot));
    return pcc_profile.view != NULL;
}

void pcc_run_set_dumped(bool value)
{
    dumped = value;
}

bool pcc_run_is_dumped(void)
{
    return dumped;
}

static void add_kept(char *to)
{
    char *blank = kept && pcc_run_is_like_upstream() ? pcc_image_blank() : NULL;
    if (blank)
        pcc_counts_add(to, kept, blank);
    pcc_free(blank, pcc_image.size);
}

void pcc_run_add_to(char *segment)
{
    add_new_counts(segment);
    add_kept(segment);
    if (!pcc_profile.view)
        pcc_copy(segment + pcc_image.counters, pcc_sections.counters.start,
                 pcc_sections.counters.size);
}

/* A segment that is being left, at an address that will still show it. */
struct leaving {
    char *segment, *baseline;
    bool is_copy;
};

static void leave(struct leaving *left, size_t slot)
{
    char *segment = segment_in(slot);
    left->segment = NULL;
    if (!segment)
        return;
    left->baseline = baselines[slot];
    baselines[slot] = NULL;
    left->segment = PCC_MAPS_IN_PLACE ? pcc_map_again(segment, pcc_image.size) : segment;
    left->is_copy = !left->segment;
    if (left->is_copy && (left->segment = pcc_allocate(pcc_image.size))) {
        pcc_copy(left->segment, segment, pcc_image.size);
        pcc_counts_assign(segment, left->baseline);
    }
}

static void bring(const struct leaving *left, char *to)
{
    if (!left->segment)
        return;
    pcc_counts_move(to, left->segment, left->baseline);
    pcc_free(left->baseline, pcc_image.size);
    if (left->is_copy)
        pcc_free(left->segment, pcc_image.size);
    else if (PCC_MAPS_IN_PLACE)
        pcc_unmap(left->segment, pcc_image.size);
}

bool pcc_run_move(const struct pcc_name *name)
{
    static struct leaving left[1 + THREAD_SLOTS];
    struct pcc_profile *profile = &pcc_profile;
    size_t slots = slot_count();
    if (profile->in_memory && (profile->skips_exit || name != &profile->name)) {
        pcc_copy(&profile->name, name, sizeof *name);
        pcc_name_expand(name, 0, &profile->path);
    } else {
        struct claim *claim =
            pcc_process_is_filtered() || !pcc_profile_is_own()
                ? NULL
                : pcc_profile_claim(name, false, "the profile stays where it was");
        if (!claim)
            return false;
        for (size_t slot = 0; slot < slots; slot++)
            leave(&left[slot], slot);
        if (slots)
            image_note(profile->view)->runs_finished++;
        pcc_copy(&profile->name, name, sizeof *name);
        pcc_spares_free();
        pcc_profile_adopt(claim);
        pcc_threads_follow();
        for (size_t slot = 0; slot < slots; slot++)
            bring(&left[slot], thread_segment_or(profile->view)); /* where no other thread counts */
    }
    add_kept(thread_segment_or(profile->view));
    forget_kept();
    return true;
}

void pcc_run_expose(void)
{
    struct pcc_profile *profile = &pcc_profile;
    if (!profile->view || !pcc_profile_is_own())
        return;
    pcc_threads_share();
    for (size_t slot = 1; slot < slot_count() && !pcc_process_is_filtered(); slot++) {
        struct leaving left;
        leave(&left, slot);
        if (!left.segment)
            continue;
        profile->threads[slot - 1].is_alias =
            pcc_mirror(profile->view, pcc_image.size, profile->threads[slot - 1].view) == 0;
        pcc_profile_mark_race(NOTE_THREADS_RACED);
        bring(&left, profile->view);
    }
    set_earlier_counts_aside();
}

bool pcc_run_sync(void)
{
    struct pcc_profile *profile = &pcc_profile;
    bool synced = profile->view && !profile->in_memory && !pcc_process_is_filtered() &&
                  pcc_flush(profile->view, pcc_image.size, profile->hold) == 0;
    for (size_t i = 0; synced && i < profile->thread_count; i++)
        synced = pcc_flush(profile->threads[i].view, pcc_image.size, profile->threads[i].hold) == 0;
    return synced;
}
