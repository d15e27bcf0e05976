/* The life of this module's journal. A host, one for each kind of system, calls these at the right
 * moments. Any thread may, and errno is kept. */
#ifndef RUNTIME_GCOV_KEEPER_H
#define RUNTIME_GCOV_KEEPER_H

#include "runtime/gcov/units.h"

/* Modules of different releases send each other these numbers, so they never change. */
enum keeper_request {
    KEEPER_DUMP,    /* fold what has been counted so far */
    KEEPER_RESET,   /* drop what has not been folded */
    KEEPER_FINISH,  /* fold and remove the journal: the module ends, or exec is about to end it */
    KEEPER_RESTART, /* exec has failed */
    KEEPER_SNAPSHOT /* bring the journal up to date with counters that are not mapped onto it */
};

/* False if the module has no counters. */
bool pcc_keeper_start(struct pcc_pages pages);
void pcc_keeper_do(enum keeper_request request);

/* Gives back all memory, once no code of the module can run any more. */
void pcc_keeper_unload(void);

/* For when every other thread has been ended, perhaps inside the keeper. */
void pcc_keeper_forget_threads(void);

/* The journal's path, or NULL while counts are only in memory. */
const char *pcc_keeper_path(void);
int pcc_keeper_sync(void);

/* The host's part: pcc_keeper_do in every module that __gcov_dump is meant to reach. */
void pcc_keepers_do(enum keeper_request request);

#endif
