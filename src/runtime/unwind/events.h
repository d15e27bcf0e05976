/* What the runtime records for each way in which calls are left, or return twice. The frame is that
 * of the innermost call, and is used up. These are safe in a signal handler. */
#ifndef RUNTIME_UNWIND_EVENTS_H
#define RUNTIME_UNWIND_EVENTS_H

#include "runtime/process/left_calls.h"
#include "runtime/unwind/frame.h"

/* A personality routine is about to enter the frame whose stack pointer is `landing`. `resume` is
 * the address of _Unwind_Resume, or 0. */
void pcc_event_landing(struct pcc_frame *frame, uintptr_t landing, uintptr_t resume);
void pcc_event_catch(struct pcc_frame *frame);
void pcc_event_longjmp(struct pcc_frame *frame, const uintptr_t *buffer);

void pcc_event_thread_end(struct pcc_frame *frame, uintptr_t resume);

enum pcc_end {
    END_CLEAN,
    END_ABRUPT, /* it skips the destructors, and may lead to another hook */
    END_AT_ONCE
};

void pcc_event_end(struct pcc_frame *frame, enum pcc_end end);
void pcc_event_exec(struct pcc_frame *frame, int sign);
void pcc_event_fork(struct pcc_frame *frame);
void pcc_event_vfork(struct pcc_frame *frame);

/* While this is on, only that table is added to; or with NULL, those that are no journal's. */
void pcc_events_filter_fork(bool is_on, const struct pcc_call_table *only);

/* Calls may have been left unseen, in any module. */
void pcc_event_gap(void);

/* Call at the start, and in each forked child. */
void pcc_events_begin_run(void);

#endif
