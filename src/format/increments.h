/* The atomic increments of counters in x86-64 code. With a gs prefix in place of its lock prefix,
 * one raises the counter at its address plus the thread's GS base. The link proves which bytes are
 * such increments, and the runtime changes them in memory. docs/internals.md gives the reasons. */
#ifndef FORMAT_INCREMENTS_H
#define FORMAT_INCREMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LOCK_PREFIX = 0xf0,
    GS_PREFIX = 0x65,
    LONGEST_INCREMENT = 9
};

#define PROOF_NOTE_TYPE 6
#define PROOF_VERSION 1

enum proof_verdict {
    PROOF_MISSING,  /* the link has not looked at the code */
    PROOF_MADE,     /* all that pcc_increments_find finds there are instructions */
    PROOF_FAILED,   /* that is not certain, or it finds nothing */
    PROOF_DECLINED, /* the user has asked for atomic increments */
    PROOF_HAZARD    /* the module may use GS, or start threads that no runtime sees */
};

/* The content of an ELF note, which the driver fills in after the link. Places are distances from
 * this structure. */
struct increment_proof {
    uint32_t version, verdict;
    int32_t counters, counters_end; /* equal if they have a section to themselves */
    int32_t code, code_end;         /* from the first increment to just past the last */
    uint32_t count, hash;
};

struct counted_code {
    const unsigned char *code;
    size_t size;
    int64_t counters; /* their distance from `code` */
    uint64_t counter_bytes;
};

/* Gives the number of places whose bytes read as an atomic addition to a counter, and stores the
 * offsets of the first `room` of them. Such bytes may also lie across other instructions. */
size_t pcc_increments_find(const struct counted_code *code, uint32_t *offsets, size_t room);

/* It does not depend on where the offsets count from. */
uint32_t pcc_increments_hash(const uint32_t *offsets, size_t count);

/* Whether code seems to set or read the GS base. With `or_clones`, a clone or a fork by a bare
 * system call counts too. */
bool pcc_code_is_hazardous(const unsigned char *code, size_t size, bool or_clones);

/* An instruction that does nothing. It follows the runtime's own uses of GS, which are no hazard.
 */
#define OWN_GS_MARK ".byte 0x0f, 0x1f, 0x80, 0x70, 0x63, 0x63, 0x21"

/* The calls of the C library after which threads or processes count that no runtime has seen start,
 * and those that take GS or the right to change code. */
#define UNSEEN_THREAD_CALLS(CALL)                                                                  \
    CALL(timer_create)                                                                             \
    CALL(mq_notify)                                                                                \
    CALL(aio_read)                                                                                 \
    CALL(aio_read64)                                                                               \
    CALL(aio_write)                                                                                \
    CALL(aio_write64)                                                                              \
    CALL(aio_fsync)                                                                                \
    CALL(aio_fsync64)                                                                              \
    CALL(lio_listio)                                                                               \
    CALL(lio_listio64)                                                                             \
    CALL(getaddrinfo_a)
#define CALL_NAME(name) #name "\0"
#define UNSEEN_THREAD_NAMES UNSEEN_THREAD_CALLS(CALL_NAME)
#define HAZARD_NAMES                                                                               \
    UNSEEN_THREAD_NAMES "clone\0__clone\0_Fork\0dlmopen\0arch_prctl\0seccomp_load\0"

/* Each of `names` ends in a zero byte, and an empty one ends the list. */
static inline bool is_among_names(const char *name, const char *names)
{
    while (*names) {
        size_t at = 0;
        while (names[at] && names[at] == name[at])
            at++;
        if (names[at] == name[at])
            return true;
        while (names[at])
            at++;
        names += at + 1;
    }
    return false;
}

#endif
