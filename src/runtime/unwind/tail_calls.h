/* A function that ends by jumping to another has no frame while that one runs. It shows in its
 * caller's call, which leads to it and not to the function that has the next frame. */
#ifndef RUNTIME_UNWIND_TAIL_CALLS_H
#define RUNTIME_UNWIND_TAIL_CALLS_H

#include "runtime/unwind/frame.h"

/* The function that the frame called, if that is known and is not its callee; else 0. */
uintptr_t pcc_tail_caller(const struct pcc_frame *frame);

/* The address after the function's jump to `callee`; 0 unless it has just one. */
uintptr_t pcc_tail_call_in(const struct pcc_image_range *image, uintptr_t function,
                           uintptr_t callee);

#endif
