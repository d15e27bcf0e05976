#include "runtime/llvm/spares.h"

#include "runtime/llvm/layout.h"
#include "runtime/llvm/profile.h"

enum {
    SPARE_BUDGET_BYTES = 256 << 20
};

static struct {
    char *view;
    intptr_t hold;
} spares[MAX_SPARES];
static size_t spare_count;

void pcc_spares_reserve(size_t wanted)
{
    char *view;
    while (spare_count < wanted && spare_count < SPARE_BUDGET_BYTES / pcc_image.size &&
           (view = pcc_profile_add_segment(&spares[spare_count].hold))) {
        image_note(view)->writer_id = 0;
        image_note(view)->flags |= NOTE_SPARE;
        spares[spare_count++].view = view;
    }
}

size_t pcc_spares_count(void)
{
    return spare_count;
}

/* If another process has the spare, this leaves its id in `last`. */
static bool take_from(uint32_t *user, uint32_t *last)
{
    return __atomic_compare_exchange_n(user, last, pcc_profile.process, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

char *pcc_spares_take(void)
{
    /* The whole family holds the segments' locks, so its members agree through the notes. */
    for (size_t i = 0; i < spare_count; i++) {
        uint32_t *user = &image_note(spares[i].view)->writer_id;
        uint32_t last = 0;
        if (take_from(user, &last) || (!pcc_process_exists(last) && take_from(user, &last)))
            return spares[i].view;
    }
    return NULL;
}

void pcc_spares_free(void)
{
    while (spare_count) {
        pcc_unmap(spares[--spare_count].view, pcc_image.size);
        pcc_release(spares[spare_count].hold);
    }
}
