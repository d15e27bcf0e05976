/* One frame of a stack on x86-64. */
#ifndef RUNTIME_UNWIND_FRAME_H
#define RUNTIME_UNWIND_FRAME_H

#include "os/text.h"

/* As DWARF numbers them. */
enum {
    REGISTER_BX = 3,
    REGISTER_BP = 6,
    REGISTER_SP = 7,
    REGISTER_12 = 12,
    REGISTER_IP = 16,
    REGISTER_COUNT
};

enum {
    PAGE_BYTES = 4096
};

struct pcc_image_range {
    uintptr_t start, end, bias;
    const void *program_headers;
    size_t header_count;
    const unsigned char *unwind_index; /* or NULL */
};

struct pcc_frame {
    uintptr_t registers[REGISTER_COUNT];
    bool is_running;  /* a signal interrupted it, so its address is no return address */
    bool is_trusted;  /* the stack is known to be sound, and need not be probed */
    uintptr_t callee; /* the start of the function that it called; 0 for the first frame */
    struct pcc_image_range image; /* that holds its address; empty if none does */
    uintptr_t readable_page;
};

/* Reads a word of the stack, unless that would fault. */
bool pcc_frame_read(struct pcc_frame *frame, uintptr_t address, uintptr_t *word);

#endif
