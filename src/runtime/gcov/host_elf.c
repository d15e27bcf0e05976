/* The remap mechanism: the linker puts every counter between two markers, and the journal is
 * mapped over the pages between them. */
#include "runtime/gcov/lifecycle.h"

#include "format/sections.h"
#include "os/os.h"
#include "runtime/gcov/company.h"
#include "runtime/module.h"
#include "runtime/mutex.h"
#include "runtime/process.h"

#define TEXT(number) #number
#define MARKER(name, section, bytes)                                                               \
    ".pushsection " section ",\"aw\",%nobits\n.balign " TEXT(bytes) "\n.globl " name               \
                                                                    "\n.hidden " name "\n" name    \
                                                                    ":\n.zero 8\n.popsection\n"

__asm__(MARKER("pcc_gcov_pages", GCOV_START_MARKER, PROFCC_PAGE_SIZE));
__asm__(MARKER("pcc_gcov_pages_end", GCOV_END_MARKER, PROFCC_PAGE_SIZE));
extern __attribute__((visibility("hidden"))) char pcc_gcov_pages[], pcc_gcov_pages_end[];

/* The process's modules form a ring. They export nothing, so an ELF note shows the way to each. */
struct peer {
    struct peer *next, *previous;
    void (*act)(enum gcov_request request);
};

__attribute__((used)) struct peer pcc_gcov_peer;

#define PEER_NOTE_TYPE 1
__asm__(PCC_ELF_NOTE(PEER_NOTE_TYPE, "pcc_gcov_peer"));

static struct pcc_member member;

static bool is_in_ring(void *peer)
{
    return ((struct peer *)peer)->next != NULL;
}

static void join_ring(void)
{
    struct pcc_turn turn;
    struct peer *self = &pcc_gcov_peer;
    struct peer *other = pcc_module_find_noted(PEER_NOTE_TYPE, is_in_ring);
    pcc_take_turn(&turn, pcc_process_mutex(), !other);
    other = other ? other : self;
    self->act = pcc_gcov_do;
    self->next = other;
    self->previous = other == self ? self : other->previous;
    self->previous->next = other->previous = self;
    pcc_end_turn(&turn);
}

static void leave_ring(void)
{
    struct pcc_turn turn;
    struct peer *self = &pcc_gcov_peer;
    pcc_take_turn(&turn, pcc_process_mutex(), pcc_process_is_filtered());
    if (self->next) {
        self->next->previous = self->previous;
        self->previous->next = self->next;
        self->next = NULL;
    }
    pcc_end_turn(&turn);
}

/* While this holds the mutex, no module of the ring can be unloaded. */
void pcc_gcov_do_everywhere(enum gcov_request request)
{
    struct pcc_turn turn;
    if (pcc_gcov_is_guest())
        return;
    bool has_turn = pcc_take_turn(&turn, pcc_process_mutex(), pcc_process_is_filtered());
    for (struct peer *peer = &pcc_gcov_peer; has_turn && peer->next;) {
        peer->act(request);
        peer = peer->next;
        if (peer == &pcc_gcov_peer)
            break;
    }
    pcc_end_turn(&turn);
}

void pcc_gcov_before_exec(void)
{
    pcc_process_announce(NOTICE_EXEC);
    pcc_gcov_do_everywhere(GCOV_FINISH);
}

/* After gcc's own constructors, which have priority 100. */
__attribute__((constructor(101))) static void start_counting(void)
{
    uintptr_t start = (uintptr_t)pcc_gcov_pages;
    uintptr_t end = (uintptr_t)pcc_gcov_pages_end;
    bool isolated = start < end && !((start | end) & (pcc_page_size() - 1));
    int saved = pcc_enter();
    pcc_module_find();
    pcc_process_join(&member);
    pcc_company_start();
    pcc_leave(saved);
    pcc_gcov_start((struct pcc_pages){pcc_gcov_pages, isolated ? end - start : 0});
    join_ring();
}

static void finish_counting(void *unused)
{
    (void)unused;
    pcc_gcov_do(GCOV_FINISH);
    leave_ring();
}

static void stop_counting(void)
{
    int saved = pcc_enter();
    bool is_unloading = pcc_module_is_unloading();
    if (!pcc_company_defer(finish_counting, is_unloading))
        finish_counting(NULL);
    if (is_unloading)
        pcc_gcov_unload();
    pcc_process_leave(&member, is_unloading);
    pcc_leave(saved);
}
PCC_IN_TABLE(".fini_array.00002", stop_counting);
