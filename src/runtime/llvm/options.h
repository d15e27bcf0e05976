/* The runtime's optional parts set the core up before it starts. On ELF a program may start before
 * its constructors, so they do not do that in one. */
#ifndef RUNTIME_LLVM_OPTIONS_H
#define RUNTIME_LLVM_OPTIONS_H

#include "runtime/process/module.h"

#ifdef _WIN32
#define PCC_OPTION(function) PCC_AT_START(1, function)
static inline void pcc_options_set(void)
{
}
#else
#define PCC_OPTION(function) __attribute__((retain)) PCC_IN_TABLE("pcc_options", function)
void pcc_options_set(void);
#endif

#endif
