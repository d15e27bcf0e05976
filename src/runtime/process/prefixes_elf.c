#include "runtime/process/prefixes.h"

#include "runtime/process/module.h"
#include "runtime/process/mutex.h"

#include <link.h>
#include <sys/mman.h>

enum {
    WRITABLE_CODE = PROT_READ | PROT_WRITE | PROT_EXEC,
    DENSE_INCREMENTS = 8,     /* in a page, on average, so that nearly every page has some */
    POPULATE_FOR_WRITING = 23 /* since Linux 5.14; it is quicker than a fault on each page */
};

static unsigned char *code_of(const struct increment_proof *proof)
{
    return (unsigned char *)(uintptr_t)proof + proof->code;
}

bool pcc_prefixes_find(struct pcc_increments *increments)
{
    uintptr_t bias;
    const struct increment_proof *proof = pcc_module_note(PROOF_NOTE_TYPE);
    if (!proof || proof->verdict != PROOF_MADE)
        return false;
    const ElfW(Phdr) *segment = pcc_module_segment(code_of(proof), &bias);
    if (!segment || segment->p_flags != (PF_R | PF_X) ||
        segment != pcc_module_segment((const char *)proof + proof->code_end - 1, &bias))
        return false;
    uintptr_t start = (bias + segment->p_vaddr) & ~(pcc_page_size() - 1);
    increments->segment = (char *)start;
    increments->segment_bytes = bias + segment->p_vaddr + segment->p_memsz - start;
    increments->proof = proof;
    return true;
}

/* The code stays executable throughout. A change of the whole segment needs no further mapping, and
 * the one that ends the writing interrupts every processor that may have fetched the old bytes. */
static bool protect(const struct pcc_increments *increments, int protection)
{
    return mprotect(increments->segment, increments->segment_bytes, protection) == 0;
}

/* A program that patches its own code keeps the right to. Only such a page can be populated. */
static int present_protection(const struct pcc_increments *increments)
{
    size_t page = pcc_page_size();
    for (size_t at = 0; at < increments->segment_bytes; at += page)
        if (madvise(increments->segment + at, page, POPULATE_FOR_WRITING) == 0)
            return WRITABLE_CODE;
    return PROT_READ | PROT_EXEC;
}

static void set_prefixes(const struct pcc_increments *increments, unsigned char old,
                         unsigned char new)
{
    volatile unsigned char *code = code_of(increments->proof);
    const uint32_t *end = increments->offsets + increments->proof->count;
    for (const uint32_t *offset = increments->offsets; offset < end; offset++)
        if (code[*offset] == old) /* or else it is a debugger's breakpoint */
            code[*offset] = new;
}

static uint32_t *find_as_proved(const struct pcc_increments *increments)
{
    const struct increment_proof *proof = increments->proof;
    struct counted_code code = {code_of(proof), (size_t)(proof->code_end - proof->code),
                                increments->counters - (char *)code_of(proof),
                                increments->counter_bytes};
    size_t in_page = (uintptr_t)code.code & (pcc_page_size() - 1);
    if (code.size / pcc_page_size() < proof->count / DENSE_INCREMENTS)
        madvise(code_of(proof) - in_page, in_page + code.size, POPULATE_FOR_WRITING);
    uint32_t *offsets = pcc_allocate(proof->count * sizeof *offsets);
    if (offsets && pcc_increments_find(&code, offsets, proof->count) == proof->count &&
        !offsets[0] && pcc_increments_hash(offsets, proof->count) == proof->hash)
        return offsets;
    pcc_free(offsets, proof->count * sizeof *offsets);
    return NULL;
}

void pcc_prefixes_use_gs(struct pcc_increments *increments)
{
    struct pcc_turn turn;
    if (pcc_take_turn(&turn, &increments->mutex, false) && increments->map_set &&
        protect(increments, WRITABLE_CODE)) {
        increments->offsets = find_as_proved(increments);
        if (increments->offsets)
            set_prefixes(increments, LOCK_PREFIX, GS_PREFIX);
        protect(increments, PROT_READ | PROT_EXEC);
    }
    if (!increments->offsets)
        increments->map_set = NULL;
    pcc_end_turn(&turn);
}

bool pcc_prefixes_use_lock(struct pcc_increments *increments)
{
    struct pcc_turn turn;
    if (!increments->map_set)
        return true;
    if (pcc_take_turn(&turn, &increments->mutex, false) && increments->offsets) {
        int protection = present_protection(increments);
        uint32_t *offsets = increments->offsets;
        if (protect(increments, WRITABLE_CODE)) {
            set_prefixes(increments, GS_PREFIX, LOCK_PREFIX);
            protect(increments, protection);
            increments->offsets = NULL; /* first, since another thread may fork */
            pcc_free(offsets, increments->proof->count * sizeof *offsets);
        }
    }
    if (!increments->offsets)
        increments->map_set = NULL;
    pcc_end_turn(&turn);
    return !increments->offsets;
}
