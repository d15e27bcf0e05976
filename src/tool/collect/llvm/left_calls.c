#include "tool/collect/llvm/left_calls.h"

#include "tool/death/correct/located_calls.h"
#include "tool/death/observe/code_sites.h"
#include "tool/death/record/recording.h"

/* A panic that lands in a frame goes no further than a catch_unwind that is inlined there. */
static size_t levels_left(const struct code_site *site)
{
    for (size_t level = 0; level < site->count; level++)
        if (text_matches_any(site->positions[level].function,
                             "catch_unwind* _*3std*catch_unwind* _*3std9panicking3try*") &&
            text_ends(site->positions[level].name, ".rs"))
            return level;
    return site->count;
}

uint64_t left_calls_add(struct corrections *corrections, const struct module *module,
                        const char *binary)
{
    uint64_t lost = 0;
    corrections->sum.observed += module->corrected_runs;
    for (const struct call_slot *call = module->calls; call < module->calls + module->call_count;
         call++) {
        enum call_kind kind = call->key % (1 << CALL_KIND_BITS);
        struct unfinished unfinished = {
            call->key && call->count ? code_site_of_call(binary, call->key) : NULL, call->count};
        if (kind == CALL_CAUGHT && unfinished.site && unfinished.site->count) {
            struct unfinished_call handler = recording_call(&unfinished, 0);
            handler.symbol = HANDLER_SYMBOL;
            if (handler.line)
                record_add_call(&corrections->index, &corrections->sum, handler);
        }
        if (!unfinished.site)
            lost += magnitude(call->count);
        else
            recording_add_places(
                &corrections->index, &corrections->sum, &unfinished, kind == CALL_CAUGHT,
                kind == CALL_LANDED ? levels_left(unfinished.site) : unfinished.site->count);
    }
    return lost;
}
