/* Nothing runs when a thread ends: it may count in the last of its destructors. A new thread finds
 * out for itself which segments are free. */
#include "runtime/llvm/threads.h"

#include "os/report.h"
#include "runtime/llvm/counts.h"
#include "runtime/llvm/layout.h"
#include "runtime/llvm/profile.h"
#include "runtime/llvm/spares.h"
#include "runtime/process/module.h"
#include "runtime/process/mutex.h"
#include "runtime/process/process.h"
#include "runtime/process/rebinding.h"
#include "runtime/process/thread_hook.h"

enum {
    THREAD_BUDGET_BYTES = 1 << 30,
    ALWAYS_AFFORDABLE = 4,
    NO_THREAD = INT32_MAX,
    /* Each takes one or two of the 65,530 mappings that Linux allows by default. */
    PROCESS_BUDGET_SEGMENTS = 16384
};

static size_t next_to_ask;
static enum pcc_doubt unseen_threads;
static bool is_apart;

static void point_at(struct thread_bias *bias, const char *segment)
{
    bias->bitmap = bitmap_bias_for(segment);
    bias->counters = counter_bias_for(segment);
}

void pcc_threads_lead(void)
{
    struct thread_bias *bias = pcc_sections_thread_bias();
    if (bias)
        point_at(bias, pcc_profile.view);
}

/* The C library hands a thread's storage on only after its end, which saves asking the kernel. */
static struct thread_segment *find_ended(const struct thread_bias *bias)
{
    struct pcc_profile *profile = &pcc_profile;
    for (size_t i = 0; i < profile->thread_count; i++)
        if (profile->threads[i].owner == bias && !profile->threads[i].is_alias)
            return &profile->threads[i];
    for (size_t asked = 0; asked < profile->thread_count; asked++) {
        struct thread_segment *slot = &profile->threads[next_to_ask++ % profile->thread_count];
        if (!slot->is_alias && !slot->window && !pcc_thread_exists(profile->process, slot->thread))
            return slot;
    }
    return NULL;
}

static bool has_room(void)
{
    size_t used = 0;
    for (size_t i = 0; i < pcc_profile.thread_count; i++)
        used += !pcc_profile.threads[i].is_alias;
    return pcc_profile.thread_count < THREAD_SLOTS && used < MAX_THREAD_SEGMENTS &&
           pcc_process_add_thread_segments(0) < PROCESS_BUDGET_SEGMENTS &&
           (used < ALWAYS_AFFORDABLE || used < THREAD_BUDGET_BYTES / pcc_image.size);
}

static bool show_in_window(const struct thread_segment *slot)
{
    if (slot->window == pcc_sections.counters.start)
        image_note(slot->view)->flags |= NOTE_UNSEEN;
    return !slot->window || pcc_mirror(slot->view + pcc_image.counters, pcc_sections.counters.size,
                                       slot->window) == 0;
}

/* Puts a new segment in a slot: over its view, if it has one. */
static bool fill(struct thread_segment *slot)
{
    struct pcc_profile *profile = &pcc_profile;
    intptr_t hold = 0;
    char *added =
        pcc_module_is_confined(profile->path.bytes) ? NULL : pcc_profile_add_segment(&hold);
    char *segment = added ? added : pcc_spares_take();
    if (!segment)
        return false;
    image_note(segment)->writer_id = profile->process;
    if (profile->observer)
        profile->observer->on_segment(1 + (size_t)(slot - profile->threads), segment);
    int error = 0;
    if (slot->view)
        error = (added ? pcc_move : pcc_mirror)(segment, pcc_image.size, slot->view);
    else
        slot->view = added ? added : pcc_map_again(segment, pcc_image.size);
    pcc_release(slot->hold);
    slot->hold = hold;
    return slot->view && !error && show_in_window(slot);
}

static struct thread_segment *add_slot(char *window)
{
    struct thread_segment *slot = &pcc_profile.threads[pcc_profile.thread_count];
    slot->window = window;
    if (!fill(slot))
        return NULL;
    pcc_profile.thread_count++;
    pcc_process_add_thread_segments(1);
    return slot;
}

static void report_sharing(const char *problem)
{
    static bool reported;
    if (!reported)
        pcc_report(
            pcc_profile.path.bytes, problem, 0,
            "further threads share counters, and may lose counts without -fprofile-update=atomic");
    reported = true;
}

static bool give_segment(struct thread_bias *bias)
{
    struct pcc_profile *profile = &pcc_profile;
    if (profile->threads_share || profile->in_memory)
        return false;
    struct thread_segment *slot = find_ended(bias);
    if (!slot && !has_room()) {
        report_sharing("too many threads are counting at once");
        return false;
    }
    if (!slot && !(slot = add_slot(NULL))) {
        report_sharing("cannot add a segment for a thread");
        return false;
    }
    slot->owner = bias;
    slot->thread = pcc_thread_id();
    point_at(bias, slot->view);
    return true;
}

void pcc_threads_enter(struct thread_bias *bias)
{
    if (!pcc_profile.view || (bias && bias->counters))
        return;
    bool alone = false;
    if (bias) {
        struct pcc_turn turn;
        point_at(bias, pcc_profile.view); /* for any instrumented code that the runtime calls */
        bool filtered = pcc_process_is_filtered();
        alone = pcc_take_turn(&turn, &pcc_profile.mutex, filtered) && !filtered &&
                pcc_profile_is_own() && give_segment(bias);
        pcc_end_turn(&turn);
    }
    if (pcc_sections.may_race || pcc_profile.has_shared_code || (bias && !alone))
        pcc_profile_mark(NOTE_THREADS_RACED);
}

void pcc_runtime_miss_thread(void)
{
    pcc_threads_enter(NULL);
}

static bool can_add_segments(void)
{
    const struct pcc_profile *profile = &pcc_profile;
    return profile->overlaid && !profile->threads_share && !profile->borrowed;
}

static bool map_set(uint32_t index, char *address)
{
    struct pcc_turn turn;
    (void)index;
    bool is_mapped = pcc_take_turn(&turn, &pcc_profile.mutex, false) && can_add_segments() &&
                     has_room() && add_slot(address);
    pcc_end_turn(&turn);
    return is_mapped;
}

/* A thread that starts unseen has no bias, and so counts in the sections. With a segment apart over
 * those, it races with no thread that has a bias, and any count gives it away. Code without a bias
 * for each thread counts there too, so then nothing can be told. */
static bool set_unseen_threads_apart(void)
{
    struct thread_segment *slot;
    if (pcc_sections.has_other_code || pcc_profile.has_shared_code || pcc_process_is_filtered())
        return false;
    while (can_add_segments() && has_room() && (slot = add_slot(NULL))) {
        slot->thread = NO_THREAD;
        if (pcc_counts_are_any(slot->view) && !(image_note(slot->view)->flags & NOTE_THREADS_RACED))
            continue; /* it has an earlier run's counts, and serves an ordinary thread */
        slot->window = pcc_sections.counters.start;
        return show_in_window(slot);
    }
    return false;
}

static void expect_unseen_threads(enum pcc_doubt doubt)
{
    struct pcc_turn turn;
    if (is_apart || doubt <= unseen_threads || !pcc_profile.view || !pcc_sections.per_thread ||
        pcc_sections.sees_first_count)
        return;
    if (pcc_take_turn(&turn, &pcc_profile.mutex, pcc_process_is_filtered()) && !is_apart)
        is_apart = set_unseen_threads_apart();
    if (!is_apart && doubt == PCC_DOUBT_STRONG)
        pcc_profile_mark_race(NOTE_THREADS_RACED);
    unseen_threads = doubt;
    pcc_end_turn(&turn);
}

void pcc_threads_begin(void)
{
    struct pcc_member *member = &pcc_profile.member;
    member->on_unseen_threads = expect_unseen_threads;
    if (pcc_sections.per_thread && !pcc_process_is_filtered())
        pcc_rebind_thread_starts();
    if (pcc_thread_hook.has_clone)
        pcc_profile_mark_race(NOTE_THREADS_RACED);
    if (pcc_sections.per_thread && !pcc_process_is_filtered() && !pcc_process_is_alone())
        expect_unseen_threads(PCC_DOUBT_FAINT);
    bool has_sums = !(pcc_image.version & (PROFRAW_BYTE_COUNTERS | PROFRAW_TEMPORAL));
    pcc_process_begin_counting(member, pcc_sections.counters.start, pcc_sections.counters.size,
                               has_sums && can_add_segments() ? map_set : NULL);
}

void pcc_threads_share(void)
{
    struct pcc_profile *profile = &pcc_profile;
    profile->threads_share = true;
    pcc_process_stay_atomic(&profile->member);
    for (size_t i = 0; i < profile->thread_count && !pcc_process_is_filtered(); i++)
        if (profile->threads[i].window == pcc_sections.counters.start &&
            !pcc_mirror(profile->view + pcc_image.counters, pcc_sections.counters.size,
                        pcc_sections.counters.start))
            profile->threads[i].window = NULL;
}

void pcc_threads_continue(void)
{
    is_apart = is_apart && set_unseen_threads_apart();
    if (!is_apart && unseen_threads == PCC_DOUBT_STRONG)
        pcc_profile_mark_race(NOTE_THREADS_RACED);
}

void pcc_threads_inherit(bool letting_go)
{
    for (size_t i = 0; i < pcc_profile.thread_count; i++) {
        pcc_profile.threads[i].is_alias = true;
        pcc_profile.threads[i].window = NULL;
        if (letting_go) {
            pcc_release(pcc_profile.threads[i].hold);
            pcc_profile.threads[i].hold = 0;
        }
    }
}

void pcc_threads_follow(void)
{
    for (size_t i = 0; i < pcc_profile.thread_count; i++) {
        struct thread_segment *slot = &pcc_profile.threads[i];
        if (slot->is_alias || fill(slot))
            continue;
        slot->is_alias = true;
        if (slot->window)
            pcc_process_stay_atomic(&pcc_profile.member);
        pcc_mirror(pcc_profile.view, pcc_image.size, slot->view);
        pcc_profile_mark_race(NOTE_THREADS_RACED);
        if (!slot->window)
            report_sharing("cannot add a segment for a thread");
    }
}

void pcc_threads_retire(void)
{
    pcc_process_add_thread_segments(-(int)pcc_profile.thread_count);
}

void pcc_threads_free(void)
{
    while (pcc_profile.thread_count) {
        const struct thread_segment *slot = &pcc_profile.threads[--pcc_profile.thread_count];
        pcc_unmap(slot->view, pcc_image.size);
        pcc_release(slot->hold);
    }
}
