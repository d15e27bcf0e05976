/* Tells this run's counts from those that earlier runs left in the same segments, for the API. */
#ifndef RUNTIME_LLVM_RUN_H
#define RUNTIME_LLVM_RUN_H

#include "runtime/llvm/name.h"
#include "runtime/process/mutex.h"

/* Every other call goes between this and pcc_end_turn. */
void pcc_run_begin_call(struct pcc_turn *turn);

/* Whether the calls are to mean what they do in LLVM's runtime without continuous mode. */
bool pcc_run_is_like_upstream(void);

/* Drops the counts that have not been kept. */
void pcc_run_reset(void);

/* Makes the counts so far outlast a reset. False if they are in no file. */
bool pcc_run_keep(void);

/* With true, the counts that have not been kept by then are dropped at a clean exit. */
void pcc_run_set_dumped(bool value);
bool pcc_run_is_dumped(void);

/* Moves this run's counts to a segment under another name, and goes on counting there. */
bool pcc_run_move(const struct pcc_name *name);

/* Adds the counts since the last reset to a segment in memory. */
void pcc_run_add_to(char *segment);

/* Makes the process's segment hold the counts of all threads since the last reset, and no others.
 */
void pcc_run_expose(void);

bool pcc_run_sync(void);

#endif
