/* The remap mechanism: the linker puts every counter between two markers, and the journal is
 * mapped over the pages between them. */
#include "runtime/gcov/lifecycle.h"

#include "format/sections.h"
#include "os/os.h"
#include "runtime/module.h"

#include <link.h>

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

#define PEER_NOTE_OWNER "profcc"
#define PEER_NOTE_TYPE 1
#define PEER_NOTE(type)                                                                            \
    ".pushsection .note.profcc.gcov,\"a\",%note\n.balign 4\n.long 7, 4, " TEXT(                    \
        type) "\n.asciz \"" PEER_NOTE_OWNER                                                        \
              "\"\n.balign 4\n.long pcc_gcov_peer - .\n.popsection\n"
__asm__(PEER_NOTE(PEER_NOTE_TYPE));

static int find_peer(struct dl_phdr_info *image, size_t size, void *found)
{
    (void)size;
    size_t content_size;
    const unsigned char *content =
        pcc_elf_note(image->dlpi_addr, image->dlpi_phdr, image->dlpi_phnum, PEER_NOTE_OWNER,
                     PEER_NOTE_TYPE, &content_size);
    struct peer *peer = content ? (void *)(content + (int32_t)gcov_word(content)) : NULL;
    if (!peer || !peer->next)
        return 0;
    *(struct peer **)found = peer;
    return 1;
}

static void join_ring(void)
{
    struct peer *self = &pcc_gcov_peer;
    struct peer *other = self;
    dl_iterate_phdr(find_peer, &other);
    self->act = pcc_gcov_do;
    self->next = other;
    self->previous = other == self ? self : other->previous;
    self->previous->next = other->previous = self;
}

void pcc_gcov_do_everywhere(enum gcov_request request)
{
    for (struct peer *peer = &pcc_gcov_peer; peer->next;) {
        peer->act(request);
        peer = peer->next;
        if (peer == &pcc_gcov_peer)
            break;
    }
}

static bool counting;

/* After gcc's own constructors, which have priority 100. */
__attribute__((constructor(101))) static void start_counting(void)
{
    uintptr_t start = (uintptr_t)pcc_gcov_pages;
    uintptr_t end = (uintptr_t)pcc_gcov_pages_end;
    bool isolated = start < end && !((start | end) & (pcc_page_size() - 1));
    counting = pcc_gcov_start((struct pcc_pages){pcc_gcov_pages, isolated ? end - start : 0});
    join_ring();
}

static void stop_counting(void)
{
    struct peer *self = &pcc_gcov_peer;
    pcc_gcov_do(GCOV_FINISH);
    if (self->next) {
        self->next->previous = self->previous;
        self->previous->next = self->next;
        self->next = NULL;
    }
    if (counting && pcc_module_is_unloading())
        pcc_gcov_unload();
}
PCC_IN_TABLE(".fini_array.00002", stop_counting);
