/* A call through a null or wild pointer stops a thread where there is no code, and so no unwind
 * table. A guess by the frame pointer would skip the function that made the call. */
#ifndef TOOL_DEATH_OBSERVE_WILD_CALLS_H
#define TOOL_DEATH_OBSERVE_WILD_CALLS_H

#include <stdbool.h>
#include <stdint.h>

struct Dwfl;

/* Whether the address is in no module's code. */
bool address_is_wild(struct Dwfl *session, uint64_t address);

/* Gives a session that has its modules the state of the stopped thread as it was before the call,
 * with the last byte of the call for its address. False on another processor than x86-64. */
bool wild_call_attach(struct Dwfl *session, int thread);

#endif
