#include "runtime/process/doubts.h"

#include "runtime/process/imports.h"
#include "runtime/process/module.h"

enum {
    MOST_CODE_TO_READ = 32 << 20
};

struct look {
    enum pcc_doubt (*judge)(struct look *look, const struct dl_phdr_info *image);
    struct image_search *search;
    size_t count, code_bytes;
    uint64_t unloads;
};

static int look_at_image(struct dl_phdr_info *image, size_t size, void *context)
{
    struct look *look = context;
    struct image_search *search = look->search;
    (void)size;
    look->unloads = image->dlpi_subs;
    bool is_known = look->count < search->count && look->unloads == search->unloads;
    enum pcc_doubt doubt = is_known ? PCC_DOUBT_NONE : look->judge(look, image);
    if (doubt > search->doubt)
        search->doubt = doubt;
    look->count++;
    return search->doubt == PCC_DOUBT_STRONG;
}

/* The loader adds to the end of its list, so only the new images need a look. */
static enum pcc_doubt look_at_images(struct image_search *search,
                                     enum pcc_doubt (*judge)(struct look *,
                                                             const struct dl_phdr_info *))
{
    struct look look = {judge, search, 0, 0, 0};
    dl_iterate_phdr(look_at_image, &look);
    search->count = look.count;
    search->unloads = look.unloads;
    return search->doubt;
}

static const void *note_of(const struct dl_phdr_info *image, uint32_t type)
{
    return pcc_image_note(image->dlpi_addr, image->dlpi_phdr, image->dlpi_phnum, type);
}

static bool goes_around_hook(const struct pcc_import *import)
{
    const struct pcc_thread_hook *hook = pcc_process->hook;
    return *import->slot != hook->posix && *import->slot != hook->c11;
}

/* What a module loads or looks up without our wrappers goes unseen. */
static enum pcc_doubt judge_threads(struct look *look, const struct dl_phdr_info *image)
{
    if (look->count && pcc_process->hook->is_hidden &&
        pcc_imports_find(image, THREAD_START_NAMES, goes_around_hook))
        return PCC_DOUBT_STRONG;
    if (pcc_image_is_toolchains(image) ||
        !pcc_imports_find(image, UNSEEN_THREAD_NAMES "dlmopen\0dlopen\0dlsym\0dlvsym\0", NULL))
        return PCC_DOUBT_NONE;
    if (pcc_imports_find(image, UNSEEN_THREAD_NAMES "dlmopen\0", NULL))
        return PCC_DOUBT_STRONG;
    return note_of(image, PROCESS_NOTE_TYPE) ? PCC_DOUBT_NONE : PCC_DOUBT_FAINT;
}

enum pcc_doubt pcc_doubts_about_threads(struct process *process)
{
    if (!process->hook)
        return PCC_DOUBT_FAINT;
    if (process->hook->has_unseen_calls)
        return PCC_DOUBT_STRONG;
    return look_at_images(&process->search_for_threads, judge_threads);
}

static bool may_use_gs(struct look *look, const struct dl_phdr_info *image)
{
    if (pcc_image_is_toolchains(image))
        return false;
    const struct increment_proof *proof = note_of(image, PROOF_NOTE_TYPE);
    uint32_t verdict = proof && proof->version == PROOF_VERSION ? proof->verdict : PROOF_MISSING;
    if (verdict == PROOF_HAZARD || (verdict == PROOF_DECLINED && !look->count) ||
        pcc_imports_find(image,
                         note_of(image, PROCESS_NOTE_TYPE) ? HAZARD_NAMES
                                                           : HAZARD_NAMES "syscall\0prctl\0",
                         NULL))
        return true;
    for (size_t i = 0; i < image->dlpi_phnum && verdict != PROOF_MADE && verdict != PROOF_FAILED;
         i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        look->code_bytes += segment->p_filesz;
        if (!(segment->p_flags & PF_R) || look->code_bytes > MOST_CODE_TO_READ ||
            pcc_code_is_hazardous((const void *)(image->dlpi_addr + segment->p_vaddr),
                                  segment->p_filesz, true))
            return true;
    }
    return false;
}

static enum pcc_doubt judge_gs(struct look *look, const struct dl_phdr_info *image)
{
    return may_use_gs(look, image) ? PCC_DOUBT_STRONG : PCC_DOUBT_NONE;
}

bool pcc_doubts_about_gs(struct process *process)
{
    return process->hook->has_clone || process->hook->is_sanitized ||
           look_at_images(&process->search_for_gs, judge_gs) != PCC_DOUBT_NONE;
}
