/* Finds LLVM's own programs. A missing one is fatal. */
#ifndef TOOL_LLVM_PROGRAMS_H
#define TOOL_LLVM_PROGRAMS_H

/* llvm-profdata or llvm-cov for a raw format. `major` is clang's, or 0 if that is not known. */
const char *llvm_program(const char *name, int format, int major);

#endif
