/* Linked only into modules that may call it, as it needs a copy of each segment. */
#include "runtime/llvm/api.h"

#include "os/report.h"
#include "profcc/profcc.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/profile.h"
#include "runtime/llvm/run.h"
#include "runtime/process/module.h"

PCC_PULLED_BY(pcc_llvm_api, "");

/* A program may bring its own, for builds without profcc. GNU ld mishandles weak definitions in
 * COFF. */
#ifdef _WIN32
#define REPLACEABLE
#else
#define REPLACEABLE __attribute__((weak))
#endif

static unsigned folder_mode = 0755;

static bool is_live(void)
{
    return pcc_profile.view && !pcc_profile.in_memory;
}

static void call(void (*function)(void))
{
    struct pcc_turn turn;
    pcc_run_begin_call(&turn);
    function();
    pcc_end_turn(&turn);
}

REPLACEABLE void profcc_reset(void)
{
    call(pcc_run_reset);
}

REPLACEABLE int profcc_is_live(void)
{
    return is_live();
}

REPLACEABLE const char *profcc_file_name(void)
{
    return is_live() ? pcc_profile.path.bytes : NULL;
}

REPLACEABLE int profcc_sync(void)
{
    struct pcc_turn turn;
    pcc_run_begin_call(&turn);
    bool synced = pcc_run_sync();
    pcc_end_turn(&turn);
    return synced ? 0 : -1;
}

void __llvm_profile_reset_counters(void)
{
    call(pcc_run_reset);
}

/* The counts are in the file already. As with LLVM's runtime, a later reset leaves them there. */
int __llvm_profile_write_file(void)
{
    struct pcc_turn turn;
    pcc_run_begin_call(&turn);
    bool written = !pcc_profile.usable || pcc_run_is_dumped() || pcc_run_keep();
    pcc_end_turn(&turn);
    return written ? 0 : -1;
}

void __llvm_profile_set_dumped(void)
{
    pcc_run_set_dumped(pcc_run_is_like_upstream());
}

int __llvm_profile_dump(void)
{
    int result = __llvm_profile_write_file();
    __llvm_profile_set_dumped();
    return result;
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
    struct pcc_turn turn;
    pcc_run_begin_call(&turn);
    pcc_name_parse(&wanted, pattern && *pattern ? pattern : "default.profraw",
                   pcc_profile.explicit_build);
    bool pinned = is_live() && !pcc_run_is_like_upstream();
    if (!pcc_profile.usable)
        pcc_copy(&pcc_profile.name, &wanted, sizeof wanted);
    else if (!is_current(&wanted) && pinned && !wanted.says_continuous)
        pcc_report(pcc_profile.path.bytes,
                   "__llvm_profile_set_filename is ignored in continuous mode", 0,
                   "put %c in the new name to move the profile");
    else if (!is_current(&wanted))
        pcc_run_move(&wanted);
    pcc_end_turn(&turn);
}

bool pcc_api_move_to_file(const char *path)
{
    struct pcc_turn turn;
    pcc_run_begin_call(&turn);
    pcc_name_literal(&wanted, path);
    bool moved = !pcc_profile.usable || is_current(&wanted) || pcc_run_move(&wanted);
    pcc_end_turn(&turn);
    return moved;
}

const char *pcc_api_name_as_spelled(void)
{
    if (!pcc_sections.counters.size)
        pcc_name_expand(&pcc_profile.name, 0, &pcc_profile.path);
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
    return is_live();
}

/* A program that writes its profile itself, and now asks for it at exit, may as well be live. */
static void write_continuously(void)
{
    bool was_manual = pcc_profile.skips_exit;
    pcc_profile.skips_exit = false;
    if (was_manual && pcc_profile.in_memory)
        pcc_run_move(&pcc_profile.name);
}

int __llvm_profile_register_write_file_atexit(void)
{
    call(write_continuously);
    return 0;
}

uint64_t __llvm_profile_get_magic(void)
{
    return OWN_MAGIC;
}

uint64_t __llvm_profile_get_version(void)
{
    return pcc_sections.version ? pcc_sections.version : PROFCC_RAW_FORMAT;
}

static uint32_t exposed_process;

/* Callers follow the records' pointers into these, so prefer the sections where they are live. */
static char *live_start(const struct range *section, size_t offset)
{
    if (!pcc_profile.threads_share || exposed_process != pcc_profile.process)
        call(pcc_run_expose);
    exposed_process = pcc_profile.process;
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

/* With clang's --coverage, the toolchain's runtime brings these two as well. */
REPLACEABLE void __llvm_profile_set_dir_mode(unsigned mode)
{
    folder_mode = mode;
}

REPLACEABLE unsigned __llvm_profile_get_dir_mode(void)
{
    return folder_mode;
}
