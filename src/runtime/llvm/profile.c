#include "runtime/llvm/profile.h"

#include "format/signature.h"
#include "os/report.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/spares.h"
#include "runtime/llvm/values.h"
#include "runtime/module.h"

struct pcc_profile pcc_profile;

PCC_PULLED_BY(pcc_llvm_runtime, RUNTIME_SIGNATURE "llvm " PROFCC_COMPILER);

/* A place in memory that shows part of the live segment. */
struct window {
    char *address;
    size_t offset, size;
};

enum {
    WINDOW_COUNT = 3
};

static void list_windows(struct window windows[WINDOW_COUNT])
{
    const struct pcc_sections *sections = &pcc_sections;
    bool over = pcc_profile.overlaid;
    windows[0] = (struct window){pcc_profile.view, 0, pcc_image.size};
    windows[1] = (struct window){sections->counters.start, pcc_image.counters,
                                 over ? sections->counters.size : 0};
    windows[2] =
        (struct window){sections->bitmap.start, pcc_image.bitmap, over ? sections->bitmap.size : 0};
}

/* Points the windows from `first` on at a claim's segment, or at one that is mapped at `segment`.
 */
static int move_windows(int first, const struct claim *claim, char *segment)
{
    struct window windows[WINDOW_COUNT];
    list_windows(windows);
    int error = 0;
    for (struct window *window = windows + first; window < windows + WINDOW_COUNT && !error;
         window++)
        if (window->size)
            error = claim ? pcc_map(&claim->file, claim->offset + window->offset, window->size,
                                    &window->address)
                          : pcc_mirror(segment + window->offset, window->size, window->address);
    return error;
}

static void begin_run(char *segment, uint64_t writer)
{
    struct profile_note *note = image_note(segment);
    note->writer = writer;
    note->writer_id = pcc_process_id();
    note->runs_started++;
    if (pcc_profile.on_segment)
        pcc_profile.on_segment(segment);
}

static void point_code_at(char *view)
{
    pcc_profile.view = view;
    pcc_sections_set_bias(view ? view + pcc_image.counters - pcc_sections.counters.start : 0,
                          view ? view + pcc_image.bitmap - pcc_sections.bitmap.start : 0);
}

struct claim *pcc_profile_claim(const struct pcc_name *name, bool forked, const char *outcome)
{
    static struct claim claim;
    claim.name = name;
    claim.forked = forked;
    enum claim_result result = pcc_claim(&claim);
    if (result == CLAIM_FAILED && outcome)
        pcc_report(claim.path.bytes, "cannot write the profile", claim.error, outcome);
    return result == CLAIM_MADE ? &claim : NULL;
}

void pcc_profile_adopt(struct claim *claim)
{
    struct pcc_profile *profile = &pcc_profile;
    int error = 0;
    begin_run(claim->view, claim->writer);
    if (profile->view && PCC_MAPS_IN_PLACE) {
        error = move_windows(0, claim, NULL);
        pcc_unmap(claim->view, pcc_image.size);
    } else {
        point_code_at(claim->view);
        pcc_image_drain_sections(claim->view);
        profile->overlaid = pcc_image.isolated;
        error = move_windows(1, claim, NULL);
        profile->overlaid &= !error;
    }
    pcc_values_start(profile->view);
    pcc_text_set(&profile->path, claim->path.bytes);
    if (!claim->forked)
        pcc_spares_reserve(claim);
    /* A hold must last while its file is in use: as a spare, or by functions that are running. */
    if (!pcc_spares_count() && PCC_MAPS_IN_PLACE)
        pcc_release(profile->hold);
    profile->hold = pcc_hold(&claim->file);
    pcc_claim_report(claim);
    if (error)
        pcc_report(profile->path.bytes, "cannot map the profile", error, "counts may be lost");
}

static void continue_in_child(void)
{
    static const char sharing[] = "this process shares its parent's counters, and may lose counts "
                                  "without -fprofile-update=atomic";
    if (!pcc_profile.view)
        return;
    int saved = pcc_enter();
    if (!pcc_profile.overlaid)
        pcc_image_drain_sections(NULL); /* those counts are the parent's to write */
    bool confined = pcc_module_is_confined();
    bool has_spare = pcc_spares_count() > 0;
    struct claim *claim =
        confined ? NULL : pcc_profile_claim(&pcc_profile.name, true, has_spare ? NULL : sharing);
    char *spare = claim ? NULL : pcc_spares_take();
    if (claim) {
        pcc_profile_adopt(claim);
    } else if (spare && move_windows(0, NULL, spare) == 0) {
        begin_run(spare, 0);
    } else {
        if (confined || has_spare)
            pcc_report(pcc_profile.path.bytes, "the profile's folder is out of reach", 0, sharing);
        image_note(pcc_profile.view)->runs_started++;
    }
    pcc_values_start(pcc_profile.view);
    pcc_leave(saved);
}

static void report_about_module(const char *problem, const char *outcome)
{
    static struct pcc_text module;
    pcc_module_path(&module);
    pcc_report(module.bytes, problem, 0, outcome);
}

static void open_profile(void)
{
    pcc_module_find();
    pcc_profile.usable = pcc_image_measure();
    if (!pcc_profile.usable) {
        report_about_module("its objects are not all in the profile format of " PROFCC_COMPILER,
                            "no profile is written; compile and link with one version of clang");
        return;
    }
    const char *pattern = pcc_variable("LLVM_PROFILE_FILE");
    bool from_environment = pattern && *pattern;
    if (!from_environment)
        pattern = pcc_sections.pattern && *pcc_sections.pattern ? pcc_sections.pattern
                                                                : DEFAULT_PROFILE_NAME;
    pcc_name_parse(&pcc_profile.name, pattern);
    pcc_profile.name.says_continuous &= from_environment; /* profcc adds %c to the other */
    pcc_module_watch(continue_in_child);

    struct claim *claim = pcc_profile_claim(&pcc_profile.name, false, "this run is not recorded");
    if (!claim)
        return;
    pcc_profile_adopt(claim);
    if (!pcc_profile.overlaid && !pcc_sections_are_relocatable())
        report_about_module("its counters neither have pages of their own nor are relocatable",
                            "they are written only on a clean exit; compile and link it with "
                            "profcc and the same -fprofile-continuous flag");
}

static void start_profile(void)
{
    int saved = pcc_enter();
    pcc_sections_find();
    if (pcc_sections.counters.size)
        open_profile();
    pcc_leave(saved);
}

static void finish_profile(void)
{
    int saved = pcc_enter();
    char *view = pcc_profile.view;
    if (view && !pcc_profile.overlaid)
        pcc_image_drain_sections(view); /* from objects that were compiled without relocation */
    if (view)
        image_note(view)->runs_finished++;
    if (pcc_module_is_unloading()) {
        point_code_at(NULL);
        pcc_values_start(NULL);
        pcc_values_free();
        pcc_spares_free();
        if (pcc_profile.on_segment)
            pcc_profile.on_segment(NULL);
        if (view)
            pcc_unmap(view, pcc_image.size);
        pcc_release(pcc_profile.hold);
    }
    pcc_leave(saved);
}
PCC_LIFETIME(start_profile, finish_profile);
