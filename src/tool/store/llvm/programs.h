/* Finds llvm-profdata. A missing one is fatal. */
#ifndef TOOL_STORE_LLVM_PROGRAMS_H
#define TOOL_STORE_LLVM_PROGRAMS_H

/* The one for a raw format. `major` is clang's, or 0 if that is not known. */
const char *profdata_program(int format, int major);

#endif
