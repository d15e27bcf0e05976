#include "tool/death/observe/unwinding.h"

#include "base/arena.h"
#include "base/heap.h"
#include "tool/death/observe/images.h"
#include "tool/death/observe/wild_calls.h"

#include <elfutils/libdwfl.h>

enum {
    MOST_FRAMES = 1 << 22
}; /* a damaged stack may lead round in a circle */

static int find_file(Dwfl_Module *module, void **image, const char *name, Dwarf_Addr base,
                     char **path, Elf **elf)
{
    if (!*image) /* the kernel's own module is read from the process */
        return *name == '[' ? dwfl_linux_proc_find_elf(module, image, name, base, path, elf) : -1;
    *path = heap_text(name);
    *elf = image_share(*image);
    return -1;
}

static void start_session(struct unwinder *unwinder, const struct memory_map *map, int thread)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_file,
                                             .find_debuginfo = image_find_no_lines};
    unwinder_free(unwinder);
    *unwinder = (struct unwinder){dwfl_begin(&callbacks), map->layout};
    for (const struct mapped_module *mapped = map->modules;
         mapped < map->modules + map->module_count; mapped++) {
        bool is_file = *mapped->path == '/';
        Dwfl_Module *module = dwfl_report_module(
            unwinder->session, is_file ? mapped->path : text_format("[vdso: %d]", thread),
            mapped->start, mapped->end);
        void **image = NULL;
        dwfl_module_info(module, &image, NULL, NULL, NULL, NULL, NULL, NULL);
        if (image && is_file)
            *image = image_open(mapped, thread);
    }
    dwfl_report_end(unwinder->session, NULL, NULL);
}

struct walk {
    Dwfl *session;
    struct backtrace result;
    bool wants_lines, is_outermost;
    bool is_wild, starts_in_call;
    size_t depth;
};

static void push(struct stack *stack, const struct code_site *site)
{
    stack->sites =
        (const struct code_site **)arena_grow((void *)stack->sites, stack->count, sizeof(void *));
    stack->sites[stack->count++] = site;
}

/* A return address may be the first of the next line, so the byte before it is looked up. */
static int add_frame(Dwfl_Frame *frame, void *context)
{
    struct walk *walk = context;
    Dwarf_Addr address;
    Dwarf_Addr bias;
    bool is_running;
    void **image = NULL;
    if (!dwfl_frame_pc(frame, &address, &is_running) || ++walk->depth > MOST_FRAMES)
        return DWARF_CB_ABORT;
    walk->is_wild |= walk->depth == 1 && address_is_wild(walk->session, address);
    address -= !is_running;
    is_running &= walk->depth > 1 || !walk->starts_in_call;
    Dwfl_Module *module = dwfl_addrmodule(walk->session, address);
    dwfl_module_info(module, &image, NULL, NULL, NULL, NULL, NULL, NULL);
    walk->is_outermost = false;
    if (!image || !*image || !dwfl_module_getelf(module, &bias))
        return DWARF_CB_OK;
    const struct code_site *site =
        image_site(*image, address - bias, !is_running, walk->wants_lines);
    bool is_entry = site->symbol && text_equal(site->symbol, "_start");
    walk->is_outermost =
        is_entry ||
        (site->symbol && text_matches_any(site->symbol, "*clone *clone3 __libc_start_main*"));
    if (!is_entry)
        push(&walk->result.stack, site);
    if (!is_entry && image_is_instrumented(*image))
        push(&walk->result.counting, site);
    return DWARF_CB_OK;
}

static void walk_stack(struct walk *walk, int thread)
{
    int result = dwfl_getthread_frames(walk->session, thread, add_frame, walk);
    walk->result.is_whole = (result == 0 || walk->is_outermost) && !walk->is_wild;
}

struct backtrace unwind(struct unwinder *unwinder, const struct memory_map *map, int thread,
                        bool wants_lines)
{
    if (!unwinder->session || unwinder->layout != map->layout) {
        start_session(unwinder, map, thread);
        dwfl_linux_proc_attach(unwinder->session, thread, true);
    }
    struct walk walk = {.session = unwinder->session, .wants_lines = wants_lines};
    walk_stack(&walk, thread);
    if (!walk.is_wild)
        return walk.result;
    start_session(unwinder, map, thread);
    struct walk caller = {
        .session = unwinder->session, .wants_lines = wants_lines, .starts_in_call = true};
    if (wild_call_attach(caller.session, thread))
        walk_stack(&caller, thread);
    unwinder_free(unwinder);
    return caller.result.is_whole ? caller.result : walk.result;
}

void unwinder_free(struct unwinder *unwinder)
{
    dwfl_end(unwinder->session);
    unwinder->session = NULL;
}
