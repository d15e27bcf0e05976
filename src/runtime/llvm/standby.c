#include "runtime/llvm/standby.h"

#include "runtime/llvm/image.h"
#include "runtime/module.h"

enum {
    MAX_STANDBYS = 16,
    STANDBY_BUDGET_BYTES = 256 << 20
};

static char *standbys[MAX_STANDBYS];
static size_t standby_count;

void pcc_standby_reserve(struct claim *claim)
{
    if (standby_count || !pcc_module_may_lose_access())
        return;
    size_t affordable = STANDBY_BUDGET_BYTES / pcc_image.size;
    standby_count =
        pcc_claim_more(claim, standbys, affordable < MAX_STANDBYS ? affordable : MAX_STANDBYS);
    for (size_t i = 0; i < standby_count; i++)
        if (image_note(standbys[i])->writer_id)
            image_note(standbys[i])->writer_id = 0;
}

size_t pcc_standby_count(void)
{
    return standby_count;
}

char *pcc_standby_take(void)
{
    /* The whole family holds the segments' locks, so its members agree through the notes. */
    for (size_t i = 0; i < standby_count; i++) {
        uint32_t *user = &image_note(standbys[i])->writer_id;
        uint32_t last = __atomic_load_n(user, __ATOMIC_ACQUIRE);
        if ((!last || !pcc_process_exists(last)) &&
            __atomic_compare_exchange_n(user, &last, pcc_process_id(), false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return standbys[i];
    }
    return NULL;
}

void pcc_standby_free(void)
{
    while (standby_count)
        pcc_unmap(standbys[--standby_count], pcc_image.size);
}
