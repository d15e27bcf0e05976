/* The part of process.h that stands between the modules' tables and the program's recorder. */
#include "runtime/process/module.h"
#include "runtime/process/mutex.h"
#include "runtime/process/state.h"

__attribute__((used)) struct pcc_call_table pcc_call_table;

#if PCC_CAN_RECORD_CALLS
__asm__(".pushsection .note.profcc,\"a\",%note\n.balign 4\n"
        ".long 7, 4, " PCC_TEXT_OF(CALL_TABLE_NOTE_TYPE) "\n.asciz \"profcc\"\n.balign 4\n"
                                                         ".long pcc_call_table - .\n.popsection\n");
#endif

bool pcc_process_records_calls(void)
{
    return pcc_process && pcc_process->call_recorder && pcc_process->wants_calls;
}

static const struct pcc_call_recorder *own_recorder;

void pcc_process_set_call_recorder(const struct pcc_call_recorder *recorder)
{
    own_recorder = recorder;
    pcc_process_share_call_recorder();
    if (pcc_process_records_calls())
        recorder->on_modules(pcc_process_is_filtered() || pcc_process_is_alone());
}

void pcc_process_share_call_recorder(void)
{
    if (pcc_process && own_recorder)
        pcc_process->call_recorder = own_recorder;
}

/* With one thread, this makes no system call. */
static void mark_tables(bool has_gaps, int corrected_runs)
{
    extern char __libc_single_threaded __attribute__((weak, visibility("default")));
    bool is_alone = &__libc_single_threaded && __libc_single_threaded;
    struct pcc_turn turn;
    if (pcc_take_turn(&turn, &pcc_process->mutex, is_alone || pcc_process_is_filtered())) {
        for (const struct pcc_member *member = pcc_process->members; member;
             member = member->next) {
            if (!member->calls || !member->calls->slots)
                continue;
            if (has_gaps)
                member->calls->mark_gap();
            if (member->calls->corrected_runs)
                *member->calls->corrected_runs += (uint64_t)(int64_t)corrected_runs;
        }
    }
    pcc_end_turn(&turn);
}

void pcc_process_mark_call_gap(void)
{
    if (!__atomic_exchange_n(&pcc_process->has_call_gaps, true, __ATOMIC_RELAXED))
        mark_tables(true, 0);
}

void pcc_process_count_corrected_run(int change)
{
    mark_tables(false, change);
}

bool pcc_process_has_call_gaps(void)
{
    return (pcc_process && pcc_process->has_call_gaps) ||
           !pcc_program_has_note(CALL_RECORDER_NOTE_TYPE);
}

void pcc_process_record_exec(int sign)
{
    if (pcc_process_records_calls())
        pcc_process->call_recorder->on_exec(sign);
}

void pcc_process_record_fork(const struct pcc_call_table *only)
{
    if (pcc_process_records_calls())
        pcc_process->call_recorder->on_fork(only);
}
