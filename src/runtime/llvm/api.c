/* Linked only into modules that call it, as it needs a copy of the segment. */
#include "runtime/llvm/api.h"

#include "os/report.h"
#include "profcc/profcc.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/profile.h"
#include "runtime/module.h"

PCC_PULLED_BY(pcc_llvm_api, "");

/* The segment as it was before the counts that this process can still drop or move. */
static char *baseline;
static int busy;
static unsigned folder_mode = 0755;

static void take_baseline(const char *segment)
{
    if (!segment) {
        pcc_free(baseline, pcc_image.size);
        baseline = NULL;
        return;
    }
    if (!baseline)
        baseline = pcc_allocate(pcc_image.size);
    if (baseline)
        pcc_copy(baseline + pcc_image.counters, segment + pcc_image.counters,
                 pcc_image.size - pcc_image.counters);
}

static void install_baseline(void)
{
    pcc_profile.on_segment = take_baseline;
}
PCC_AT_START(1, install_baseline);

/* Programs make these calls from signal handlers too, so waiting is bounded. */
static int begin_call(void)
{
    int saved = pcc_enter();
    for (int waits = 0; __atomic_exchange_n(&busy, 1, __ATOMIC_ACQUIRE) && waits < 1000; waits++)
        pcc_sleep(1);
    if (pcc_profile.view && !pcc_profile.overlaid)
        pcc_image_drain_sections(pcc_profile.view);
    return saved;
}

static int end_call(int saved, bool succeeded)
{
    __atomic_store_n(&busy, 0, __ATOMIC_RELEASE);
    pcc_leave(saved);
    return succeeded ? 0 : -1;
}

/* Whole words, so that a kill cannot leave half a count, and only those that differ, so that clean
 * pages stay clean. */
static void restore_baseline(void)
{
    volatile uint64_t *live = (void *)pcc_profile.view;
    const uint64_t *earlier = (void *)baseline;
    for (size_t i = pcc_image.counters / 8; i < pcc_image.size / 8; i++)
        if (live[i] != earlier[i])
            live[i] = earlier[i];
}

void profcc_reset(void)
{
    int saved = begin_call();
    if (pcc_profile.view && baseline)
        restore_baseline();
    else if (pcc_profile.usable)
        pcc_image_drain_sections(NULL);
    end_call(saved, true);
}

int profcc_is_live(void)
{
    return pcc_profile.view != NULL;
}

const char *profcc_file_name(void)
{
    return pcc_profile.view ? pcc_profile.path.bytes : NULL;
}

int profcc_sync(void)
{
    int saved = begin_call();
    return end_call(saved, pcc_profile.view &&
                               pcc_flush(pcc_profile.view, pcc_image.size, pcc_profile.hold) == 0);
}

void __llvm_profile_reset_counters(void)
{
    profcc_reset();
}

/* The counts are in the file already. As with LLVM's runtime, a later reset leaves them there. */
int __llvm_profile_write_file(void)
{
    int saved = begin_call();
    if (pcc_profile.view)
        take_baseline(pcc_profile.view);
    return end_call(saved, pcc_profile.view || !pcc_profile.usable);
}

int __llvm_profile_dump(void)
{
    return __llvm_profile_write_file();
}

/* Moves this process's counts to a segment under another name, and goes on counting there. */
static bool move_to(const struct pcc_name *name)
{
    struct pcc_profile *profile = &pcc_profile;
    char *moving = profile->view && baseline ? pcc_allocate(2 * pcc_image.size) : NULL;
    struct claim *claim = pcc_profile_claim(name, false, "the profile stays where it was");
    if (claim && moving) {
        pcc_copy(moving, profile->view, pcc_image.size);
        pcc_copy(moving + pcc_image.size, baseline, pcc_image.size);
        restore_baseline();
        image_note(profile->view)->runs_finished++;
    }
    if (claim) {
        pcc_copy(&profile->name, name, sizeof *name);
        pcc_profile_adopt(claim);
    }
    if (claim && moving)
        pcc_image_add(profile->view, moving, moving + pcc_image.size);
    pcc_free(moving, 2 * pcc_image.size);
    return claim != NULL;
}

static struct pcc_name wanted;

static bool is_current(const struct pcc_name *name)
{
    return pcc_profile.view &&
           pcc_same(name->pattern.bytes, pcc_profile.name.pattern.bytes, name->pattern.length + 1);
}

/* LLVM's runtime ignores this call in continuous mode, and programs that ask for that mode rely on
 * it. A program that was merely built with profcc expects the call to work. */
void __llvm_profile_set_filename(const char *pattern)
{
    if (!pcc_profile.usable)
        return;
    int saved = begin_call();
    pcc_name_parse(&wanted, pattern && *pattern ? pattern : "default.profraw");
    bool pinned =
        pcc_profile.view && (pcc_profile.explicit_build || pcc_profile.name.says_continuous);
    if (!is_current(&wanted) && pinned && !wanted.says_continuous)
        pcc_report(pcc_profile.path.bytes,
                   "__llvm_profile_set_filename is ignored in continuous mode", 0,
                   "put %c in the new name to move the profile");
    else if (!is_current(&wanted))
        move_to(&wanted);
    end_call(saved, true);
}

bool pcc_api_move_to_file(const char *path)
{
    if (!pcc_profile.usable)
        return true;
    int saved = begin_call();
    pcc_name_literal(&wanted, path);
    return end_call(saved, is_current(&wanted) || move_to(&wanted)) == 0;
}

const char *pcc_api_name_as_spelled(void)
{
    const char *relative = pcc_after(pcc_profile.path.bytes, pcc_profile.name.anchor.bytes);
    return relative ? relative : pcc_profile.path.bytes;
}

const char *__llvm_profile_get_path_prefix(void)
{
    static struct pcc_text folder;
    pcc_text_set(&folder, pcc_api_name_as_spelled());
    pcc_text_cut(&folder, pcc_base_offset(folder.bytes));
    return folder.bytes;
}

int __llvm_profile_is_continuous_mode_enabled(void)
{
    return profcc_is_live();
}

uint64_t __llvm_profile_get_size_for_buffer(void)
{
    return pcc_image.size;
}

int __llvm_profile_write_buffer(char *buffer)
{
    int saved = begin_call();
    char *image = pcc_profile.usable ? pcc_allocate(pcc_image.size) : NULL;
    if (image) {
        pcc_image_write(image);
        if (pcc_profile.view && baseline)
            pcc_image_add(image, pcc_profile.view, baseline);
        else
            pcc_copy(image + pcc_image.counters, pcc_sections.counters.start,
                     pcc_sections.counters.size);
        pcc_copy(buffer, image, pcc_image.size);
        pcc_free(image, pcc_image.size);
    }
    return end_call(saved, image != NULL);
}

int __llvm_profile_check_compatibility(const char *profile, uint64_t size)
{
    return !pcc_profile.usable || size < pcc_image.size || !pcc_image_is_intact(profile, true);
}

int __llvm_profile_merge_from_buffer(const char *profile, uint64_t size)
{
    if (__llvm_profile_check_compatibility(profile, size) != 0)
        return 1;
    int saved = begin_call();
    char *blank = pcc_profile.view ? pcc_allocate(pcc_image.size) : NULL;
    if (blank) {
        pcc_image_write(blank);
        pcc_image_add(pcc_profile.view, profile, blank);
        pcc_free(blank, pcc_image.size);
    }
    return -end_call(saved, blank != NULL);
}

uint64_t __llvm_profile_get_magic(void)
{
    return OWN_MAGIC;
}

uint64_t __llvm_profile_get_version(void)
{
    return pcc_image.version;
}

/* Callers follow the records' pointers into these, so prefer the sections where they are live. */
static char *live_start(const struct range *section, size_t offset)
{
    return pcc_profile.view && !pcc_profile.overlaid ? pcc_profile.view + offset : section->start;
}

char *__llvm_profile_begin_counters(void)
{
    return live_start(&pcc_sections.counters, pcc_image.counters);
}

char *__llvm_profile_end_counters(void)
{
    return __llvm_profile_begin_counters() + pcc_sections.counters.size;
}

char *__llvm_profile_begin_bitmap(void)
{
    return live_start(&pcc_sections.bitmap, pcc_image.bitmap);
}

char *__llvm_profile_end_bitmap(void)
{
    return __llvm_profile_begin_bitmap() + pcc_sections.bitmap.size;
}

const char *__llvm_profile_begin_data(void)
{
    return pcc_sections.records.start;
}

const char *__llvm_profile_end_data(void)
{
    return pcc_sections.records.start + pcc_sections.records.size;
}

const char *__llvm_profile_begin_names(void)
{
    return pcc_sections.names.start;
}

const char *__llvm_profile_end_names(void)
{
    return pcc_sections.names.start + pcc_sections.names.size;
}

void *__llvm_profile_begin_vnodes(void)
{
    return NULL;
}

void *__llvm_profile_end_vnodes(void)
{
    return NULL;
}

void __llvm_profile_initialize(void)
{
}

void __llvm_profile_initialize_file(void)
{
}

int __llvm_profile_register_write_file_atexit(void)
{
    return 0;
}

void __llvm_profile_set_dumped(void)
{
}

void __llvm_profile_enable_continuous_mode(void)
{
}

void __llvm_profile_disable_continuous_mode(void)
{
}

void __llvm_profile_set_page_size(unsigned size)
{
    (void)size;
}

void __llvm_profile_set_dir_mode(unsigned mode)
{
    folder_mode = mode;
}

unsigned __llvm_profile_get_dir_mode(void)
{
    return folder_mode;
}
