#include "runtime/unwind/events.h"

#include "runtime/process/module.h"
#include "runtime/process/process.h"
#include "runtime/unwind/rules.h"
#include "runtime/unwind/tail_calls.h"
#include "runtime/unwind/walk.h"

#include <features.h>
#include <sys/auxv.h>

enum {
    MOST_FRAMES = 1 << 22, /* signal frames may lead round in a circle */
    ENTRY_CODE_BYTES = 38, /* glibc's has no fewer, and musl's is never reached */
    JUMP_BUFFER_SP = 6,
    JUMP_BUFFER_IP = 7
};

#define OF_THREAD __thread __attribute__((tls_model("initial-exec")))

/* A sandbox that no one has noticed may allow no system call but the one that ends the process, so
 * these do without any that they can. */
static uintptr_t entry;
static uint32_t vfork_parent; /* known only once the process has called that */

static OF_THREAD struct {
    bool has_ended;     /* its whole stack has been recorded */
    bool is_unwinding;  /* towards its end, through frames that are in that record */
    bool has_landed_so; /* the last landing was in one of those */
    uintptr_t landing;  /* the last of that kind */
} thread;

/* A module that is on the stack cannot be unloaded, so its table needs no lock. */
struct recording {
    const void *program_headers;
    const struct pcc_call_table *table;
};

/* While a forked child, which has one thread, records its fork. */
static struct {
    bool is_on;
    const struct pcc_call_table *only; /* NULL for all that are no journal's */
} fork_filter;

/* NULL if the image has no slots. */
static const struct pcc_call_table *table_of(struct recording *recording,
                                             const struct pcc_image_range *image)
{
    if (recording->program_headers != image->program_headers) {
        const int32_t *note = pcc_image_note(image->bias, image->program_headers,
                                             image->header_count, CALL_TABLE_NOTE_TYPE);
        recording->program_headers = image->program_headers;
        recording->table = note ? (const void *)((const char *)note + *note) : NULL;
    }
    const struct pcc_call_table *table = recording->table;
    if (!table || !table->slots)
        return NULL;
    return !fork_filter.is_on || (fork_filter.only ? table == fork_filter.only : !table->find_owner)
               ? table
               : NULL;
}

/* 0 if the key cannot hold both. */
static uint64_t with_owner(const struct pcc_call_table *table, const struct pcc_image_range *image,
                           uintptr_t address, uint64_t key)
{
    struct pcc_rules rules;
    bool is_running = key % (1 << CALL_KIND_BITS) == CALL_RUNNING;
    if (key >> CALL_OWNER_SHIFT)
        return 0;
    if (call_table_has(table->slots, table->slot_count, key) || !image->unwind_index ||
        !pcc_rules_find(&rules, image->unwind_index, address - !is_running))
        return key;
    return key | table->find_owner((const unsigned char *)rules.function, rules.function_size,
                                   address - rules.function)
                     << CALL_OWNER_SHIFT;
}

static void record_at(struct recording *recording, const struct pcc_image_range *image,
                      uintptr_t address, enum call_kind kind, int64_t count)
{
    const struct pcc_call_table *table = table_of(recording, image);
    uint64_t key = call_key(address - image->bias, kind);
    if (table)
        call_table_add(table->slots, table->slot_count,
                       table->find_owner ? with_owner(table, image, address, key) : key, count);
}

static void record_tail_call(struct recording *recording, const struct pcc_frame *frame,
                             int64_t count)
{
    uintptr_t function = pcc_tail_caller(frame);
    struct pcc_image_range image;
    if (!function)
        return;
    pcc_copy(&image, &frame->image, sizeof image);
    pcc_image_find(&image, function);
    uintptr_t address =
        table_of(recording, &image) ? pcc_tail_call_in(&image, function, frame->callee) : 0;
    if (address)
        record_at(recording, &image, address, CALL_LEFT, count);
}

static void record(struct recording *recording, const struct pcc_frame *frame, enum call_kind kind,
                   int64_t count)
{
    record_tail_call(recording, frame, count);
    record_at(recording, &frame->image, frame->registers[REGISTER_IP],
              frame->is_running ? CALL_RUNNING : kind, count);
}

/* It would be in every table, and send every report to the line tables. */
static bool is_at_entry(const struct pcc_frame *frame)
{
    return frame->registers[REGISTER_IP] - entry <= ENTRY_CODE_BYTES;
}

/* A frame that calls _Unwind_Resume was recorded when the exception landed in it. */
static bool record_stack(struct pcc_frame *frame, int64_t count, uintptr_t resume)
{
    struct recording recording = {NULL, NULL};
    enum pcc_step step = STEP_MADE;
    for (size_t depth = 0; step == STEP_MADE && depth < MOST_FRAMES; depth++) {
        if ((!resume || frame->callee != resume) && !is_at_entry(frame))
            record(&recording, frame, CALL_LEFT, count);
        step = pcc_frame_step(frame);
    }
#ifdef __GLIBC__
    return step == STEP_PAST_OUTERMOST;
#else
    return step != STEP_MADE; /* musl's own frames have no unwind tables */
#endif
}

void pcc_event_gap(void)
{
    pcc_process_mark_call_gap();
}

/* A clean-up that runs as a thread ends may throw and catch in the frames below its own. */
void pcc_event_landing(struct pcc_frame *frame, uintptr_t landing, uintptr_t resume)
{
    struct recording recording = {NULL, NULL};
    frame->is_trusted = true;
    thread.has_landed_so = thread.is_unwinding && landing > thread.landing;
    if (thread.has_landed_so) {
        thread.landing = landing;
        return;
    }
    do {
        bool is_last = frame->registers[REGISTER_SP] == landing;
        if (frame->callee != resume)
            record(&recording, frame, is_last ? CALL_LANDED : CALL_LEFT, 1);
        if (is_last)
            return;
    } while (pcc_frame_step(frame) == STEP_MADE);
    pcc_event_gap();
}

void pcc_event_catch(struct pcc_frame *frame)
{
    struct recording recording = {NULL, NULL};
    if (!thread.has_landed_so)
        record(&recording, frame, CALL_CAUGHT, -1);
}

static uintptr_t saved_pointer(const uintptr_t *buffer, size_t index)
{
    uintptr_t pointer = buffer[index];
#ifdef __GLIBC__ /* which disguises it */
    __asm__("ror $17, %0\n xor %%fs:0x30, %0" : "+r"(pointer) : : "cc");
#endif
    return pointer;
}

/* How many frames there are up to the one that holds the address, with that one; 0 if none does. */
static size_t count_frames(const struct pcc_frame *innermost, uintptr_t address)
{
    struct pcc_frame frame;
    pcc_copy(&frame, innermost, sizeof frame);
    for (size_t count = 1; count < MOST_FRAMES; count++) {
        uintptr_t low = frame.registers[REGISTER_SP];
        if (pcc_frame_step(&frame) != STEP_MADE)
            return 0;
        if (!frame.is_running && address >= low && address < frame.registers[REGISTER_SP])
            return count;
    }
    return 0;
}

/* After a jump to another stack, no one knows which of this one's calls will go on. */
void pcc_event_longjmp(struct pcc_frame *frame, const uintptr_t *buffer)
{
    struct recording recording = {NULL, NULL};
    size_t count = count_frames(frame, saved_pointer(buffer, JUMP_BUFFER_SP));
    if (!count)
        pcc_event_gap();
    record(&recording, frame, CALL_LEFT, 1);
    for (; count > 1 && pcc_frame_step(frame) == STEP_MADE; count--)
        record(&recording, frame, CALL_LEFT, 1);
    uintptr_t target = saved_pointer(buffer, JUMP_BUFFER_IP);
    pcc_image_find(&frame->image, target);
    record_at(&recording, &frame->image, target, CALL_LEFT, -1);
}

void pcc_event_thread_end(struct pcc_frame *frame, uintptr_t resume)
{
    if (!thread.has_ended && !record_stack(frame, 1, resume))
        pcc_event_gap();
    thread.has_ended = thread.is_unwinding = true;
}

static bool is_only_thread_of_own_process(void)
{
    extern char __libc_single_threaded __attribute__((weak, visibility("default")));
    return &__libc_single_threaded && __libc_single_threaded &&
           (!vfork_parent || (!pcc_process_is_filtered() && vfork_parent == pcc_process_id()));
}

/* The observer takes the stacks at a fork and at the end itself, and those of the other threads
 * too. */
void pcc_event_exec(struct pcc_frame *frame, int sign)
{
    if (!pcc_process_is_observed() && record_stack(frame, sign, 0) &&
        is_only_thread_of_own_process())
        pcc_process_count_corrected_run(sign);
}

/* A child of vfork shares its parent's variables, so its _exit must leave them alone. */
void pcc_event_end(struct pcc_frame *frame, enum pcc_end end)
{
    if (thread.has_ended)
        return;
    thread.has_ended = end != END_AT_ONCE;
    if (end != END_CLEAN)
        pcc_event_exec(frame, 1);
    else if (!pcc_process_is_observed() && !record_stack(frame, 1, 0))
        pcc_event_gap();
}

void pcc_event_vfork(struct pcc_frame *frame)
{
    if (!vfork_parent)
        vfork_parent = pcc_process_is_filtered() ? UINT32_MAX : pcc_process_id();
    pcc_event_fork(frame);
}

void pcc_event_fork(struct pcc_frame *frame)
{
    if (!pcc_process_is_observed() && !record_stack(frame, -1, 0))
        pcc_event_gap();
}

void pcc_events_filter_fork(bool is_on, const struct pcc_call_table *only)
{
    fork_filter.is_on = is_on;
    fork_filter.only = only;
}

void pcc_events_begin_run(void)
{
    entry = getauxval(AT_ENTRY);
    vfork_parent = 0;
    thread.has_ended = thread.is_unwinding;
}
