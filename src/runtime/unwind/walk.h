/* Walks the calling thread's stack on x86-64, by the unwind tables. It takes no lock where the C
 * library allows, uses little stack, and ends the walk where the compiler's unwinder would crash.
 */
#ifndef RUNTIME_UNWIND_WALK_H
#define RUNTIME_UNWIND_WALK_H

#include "runtime/unwind/frame.h"

enum pcc_step {
    STEP_MADE,
    STEP_PAST_OUTERMOST,
    STEP_LOST
};

/* Call once the registers are filled in, and all else is zero. */
void pcc_frame_start(struct pcc_frame *frame);

/* Makes the frame that of its caller. */
enum pcc_step pcc_frame_step(struct pcc_frame *frame);

/* Leaves `image` as it is if that holds the address. */
void pcc_image_find(struct pcc_image_range *image, uintptr_t address);

/* Call in the child of a process with other threads, one of which may have held the loader's lock.
 */
void pcc_images_avoid_lock(void);

#endif
