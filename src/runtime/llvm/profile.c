#include "runtime/llvm/profile.h"

#include "os/report.h"
#include "runtime/llvm/counts.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/values.h"
#include "runtime/process/process.h"

#define NOT_RECORDED "this run is not recorded"

struct pcc_profile pcc_profile;

static struct claim last_claim;
static char *flushed; /* what files have of a segment in memory */
static bool has_file, run_is_recorded;

bool pcc_profile_is_own(void)
{
    return pcc_process_is_filtered() || pcc_profile.process == pcc_process_id();
}

/* Makes memory at `address` show a part of a claim's segment, or of one that is mapped. */
static int show(const struct claim *claim, char *segment, size_t offset, struct range place)
{
    if (!place.size)
        return 0;
    return claim ? pcc_map(&claim->file, claim->offset + offset, place.size, &place.start)
                 : pcc_mirror(segment + offset, place.size, place.start);
}

static int show_in_sections(const struct claim *claim, char *segment)
{
    int error = show(claim, segment, pcc_image.counters, pcc_sections.counters);
    return error ? error : show(claim, segment, pcc_image.bitmap, pcc_sections.bitmap);
}

/* Running functions hold addresses, so the new segment goes wherever the old one was. */
static int show_everywhere(const struct claim *claim, char *segment)
{
    struct pcc_profile *profile = &pcc_profile;
    int error = show(claim, segment, 0, (struct range){profile->view, pcc_image.size});
    if (!error && profile->overlaid)
        error = show_in_sections(claim, segment);
    for (size_t i = 0; i < profile->thread_count && !error; i++)
        if (profile->threads[i].is_alias)
            error =
                show(claim, segment, 0, (struct range){profile->threads[i].view, pcc_image.size});
    return error;
}

static void begin_run(char *segment, uint64_t writer)
{
    struct profile_note *note = image_note(segment);
    note->writer = writer;
    note->writer_id = pcc_profile.process;
    note->runs_started++;
    if (pcc_process_has_call_gaps())
        note->has_call_gaps = true;
    if (pcc_profile.observer)
        pcc_profile.observer->on_segment(0, segment);
}

void pcc_profile_mark(uint64_t flag)
{
    if (!(image_note(pcc_profile.view)->flags & flag))
        image_note(pcc_profile.view)->flags |= flag;
}

void pcc_profile_mark_race(uint64_t flag)
{
    bool is_atomic = pcc_sections.is_atomic && !pcc_profile.has_shared_code &&
                     !pcc_prefixes_are_gs(&pcc_profile.member.increments);
    if (pcc_profile.view && !is_atomic)
        pcc_profile_mark(flag);
}

static struct claim *finish_claim(bool made)
{
    uint64_t passing = NOTE_SPARE | NOTE_VACATED | NOTE_UNSEEN;
    if (made && image_note(last_claim.view)->flags & NOTE_UNSEEN &&
        pcc_counts_are_any(last_claim.view))
        image_note(last_claim.view)->flags |= NOTE_THREADS_RACED;
    if (made && image_note(last_claim.view)->flags & passing)
        image_note(last_claim.view)->flags &= ~passing;
    return made ? &last_claim : NULL;
}

static struct claim *claim_named(const struct pcc_name *name, bool forked, bool by_copy,
                                 const char *outcome)
{
    last_claim.name = name;
    last_claim.forked = forked;
    last_claim.by_copy = by_copy;
    enum claim_result result = pcc_claim(&last_claim);
    if (result == CLAIM_FAILED && outcome && (pcc_profile.view || !last_claim.unmappable))
        pcc_report(last_claim.path.bytes, "cannot write the profile", last_claim.error, outcome);
    return finish_claim(result == CLAIM_MADE);
}

struct claim *pcc_profile_claim(const struct pcc_name *name, bool forked, const char *outcome)
{
    return claim_named(name, forked, false, outcome);
}

static struct {
    char *view;
    intptr_t hold;
} added;

static void add_segment(void)
{
    last_claim.name = &pcc_profile.name;
    if (finish_claim(pcc_claim_in(&last_claim, pcc_profile.path.bytes))) {
        added.view = last_claim.view;
        added.hold = pcc_hold(&last_claim.file);
    }
}

char *pcc_profile_add_segment(intptr_t *hold)
{
    added.view = NULL;
    added.hold = 0;
    if (last_claim.file.held_by_handle) /* so the lock lasts only in the process's own table */
        add_segment();
    else
        pcc_process_run_apart(add_segment);
    *hold = added.hold;
    return added.view;
}

static void mark_call_gap(void)
{
    image_note(pcc_profile.view)->has_call_gaps = true;
}

static void point_code_at(char *view)
{
    pcc_call_table.slots = NULL;
    pcc_profile.view = view;
    if (view && pcc_image.call_slots) {
        pcc_call_table.slot_count = pcc_image.call_slots;
        pcc_call_table.corrected_runs = &image_note(view)->corrected_runs;
        pcc_call_table.mark_gap = mark_call_gap;
        pcc_call_table.slots = image_calls(view);
        pcc_profile.member.calls = &pcc_call_table;
    }
    pcc_sections_set_bias(counter_bias_for(view), bitmap_bias_for(view));
    if (view)
        pcc_counts_drain_sections(view);
}

void pcc_profile_adopt(struct claim *claim)
{
    struct pcc_profile *profile = &pcc_profile;
    int error = 0;
    bool first = !profile->view || profile->in_memory;
    begin_run(claim->view, claim->writer);
    if (profile->view && PCC_MAPS_IN_PLACE) {
        error = show_everywhere(claim, NULL);
        pcc_unmap(claim->view, pcc_image.size);
        pcc_release(profile->hold);
    } else {
        point_code_at(claim->view); /* any earlier hold stays, for the functions that are running */
    }
    if (first && pcc_image.isolated) {
        if (!error)
            error = show_in_sections(claim, NULL);
        profile->overlaid = !error;
    }
    profile->in_memory = false;
    profile->borrowed = claim->shared;
    if (claim->shared) { /* with a process that may not add atomically */
        pcc_process_stay_atomic(&profile->member);
        pcc_profile_mark(NOTE_PROCESSES_RACED);
    }
    pcc_values_start(profile->view);
    pcc_text_set(&profile->path, claim->path.bytes);
    if (!claim->forked)
        pcc_module_mark_folder(profile->path.bytes);
    profile->hold = pcc_hold(&claim->file);
    pcc_claim_report(claim);
    if (error)
        pcc_report(profile->path.bytes, "cannot map the profile", error, "counts may be lost");
}

bool pcc_profile_adopt_mapped(char *segment)
{
    if (show_everywhere(NULL, segment) != 0)
        return false;
    begin_run(segment, 0);
    pcc_release(pcc_profile.hold);
    pcc_profile.hold = 0;
    pcc_profile.borrowed = false;
    return true;
}

void pcc_profile_open_in_memory(void)
{
    flushed = pcc_image_blank();
    char *view = flushed ? pcc_image_blank() : NULL;
    if (!view)
        return;
    pcc_profile.in_memory = true;
    pcc_name_expand(&pcc_profile.name, 0, &pcc_profile.path);
    begin_run(view, 0);
    point_code_at(view);
    pcc_values_start(view);
}

void pcc_profile_open(void)
{
    struct claim *claim = pcc_profile_claim(&pcc_profile.name, false, NOT_RECORDED);
    if (claim) {
        pcc_profile_adopt(claim);
    } else if (last_claim.unmappable) {
        pcc_report(last_claim.path.bytes, "cannot map the profile", last_claim.error,
                   "counts are written only on a clean exit");
        has_file = true;
        pcc_profile_open_in_memory();
    }
}

bool pcc_profile_flush(bool ending)
{
    struct pcc_profile *profile = &pcc_profile;
    struct claim *claim = pcc_process_is_filtered()
                              ? NULL
                              : claim_named(&profile->name, has_file, true, NOT_RECORDED);
    if (!claim)
        return false;
    struct profile_note *note = image_note(claim->view);
    note->writer = claim->writer;
    note->runs_started += !run_is_recorded;
    note->runs_finished +=
        ending || profile->skips_exit ? note->runs_finished < note->runs_started : 0;
    note->flags |= image_note(profile->view)->flags;
    note->has_call_gaps |= image_note(profile->view)->has_call_gaps;
    pcc_counts_add(claim->view, profile->view, flushed);
    int error = pcc_claim_write_back(claim);
    pcc_claim_report(claim);
    if (error) {
        pcc_report(claim->path.bytes, "cannot write the profile", error, NOT_RECORDED);
        return false;
    }
    pcc_counts_assign(flushed, profile->view);
    has_file = run_is_recorded = true;
    return true;
}

void pcc_profile_set_flushed(const char *segment)
{
    pcc_counts_assign(flushed, segment);
}

void pcc_profile_forget(void)
{
    pcc_profile_set_flushed(pcc_profile.view);
    run_is_recorded = false;
    begin_run(pcc_profile.view, 0);
}

void pcc_profile_close(void)
{
    char *view = pcc_profile.view;
    point_code_at(NULL);
    pcc_values_start(NULL);
    pcc_values_free();
    if (pcc_profile.in_memory)
        pcc_free(view, pcc_image.size);
    else if (view)
        pcc_unmap(view, pcc_image.size);
    pcc_free(flushed, pcc_image.size);
    pcc_release(pcc_profile.hold);
}
