/* Points other modules' imports at the runtime, for code that cannot fall back on atomic counters.
 */
#ifndef RUNTIME_PROCESS_REBINDING_H
#define RUNTIME_PROCESS_REBINDING_H

/* A version script or --exclude-libs can hide the program's hook, so that its libraries start
 * threads around it. And a child of `clone` counts where its maker does, which the report has to
 * say. Call it at the module's start. A library sees only to its own imports. */
void pcc_rebind_thread_starts(void);

#endif
