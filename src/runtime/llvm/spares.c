#include "runtime/llvm/spares.h"

#include "runtime/llvm/layout.h"
#include "runtime/module.h"

enum {
    MAX_SPARES = 16,
    SPARE_BUDGET_BYTES = 256 << 20
};

static char *spares[MAX_SPARES];
static size_t spare_count;

void pcc_spares_reserve(struct claim *claim)
{
    if (spare_count || !pcc_module_may_lose_access())
        return;
    size_t affordable = SPARE_BUDGET_BYTES / pcc_image.size;
    spare_count = pcc_claim_more(claim, spares, affordable < MAX_SPARES ? affordable : MAX_SPARES);
    for (size_t i = 0; i < spare_count; i++)
        if (image_note(spares[i])->writer_id)
            image_note(spares[i])->writer_id = 0;
}

size_t pcc_spares_count(void)
{
    return spare_count;
}

char *pcc_spares_take(void)
{
    /* The whole family holds the segments' locks, so its members agree through the notes. */
    for (size_t i = 0; i < spare_count; i++) {
        uint32_t *user = &image_note(spares[i])->writer_id;
        uint32_t last = __atomic_load_n(user, __ATOMIC_ACQUIRE);
        if ((!last || !pcc_process_exists(last)) &&
            __atomic_compare_exchange_n(user, &last, pcc_process_id(), false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return spares[i];
    }
    return NULL;
}

void pcc_spares_free(void)
{
    while (spare_count)
        pcc_unmap(spares[--spare_count], pcc_image.size);
}
