#include "runtime/llvm/claim.h"

#include "format/hash.h"
#include "os/report.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/segments.h"

enum {
    SPARE_NAMES = 16,       /* tried after those of the pattern, if these cannot be used */
    MAX_RETRIES = 64,       /* of one name, when others keep changing its file */
    LOCK_WAIT_STEPS = 5000, /* of a millisecond; a stopped process must not hang this one */
    QUICK_CHECK_BYTES = 16384,
};

enum step {
    STEP_DONE,
    STEP_AGAIN,
    STEP_NEXT_NAME,
    STEP_DISCARD,
    STEP_FAILED
};

static void remark(struct claim *claim, const char *problem, const char *outcome)
{
    if (!claim->problem) {
        claim->problem = problem;
        claim->outcome = outcome;
        pcc_text_set(&claim->problem_path, claim->path.bytes);
    }
}

void pcc_claim_report(const struct claim *claim)
{
    if (claim->problem)
        pcc_report(claim->problem_path.bytes, claim->problem, 0, claim->outcome);
}

static enum step failed(struct claim *claim, int error)
{
    claim->error = error;
    return STEP_FAILED;
}

static enum step use_another_name(struct claim *claim, const char *problem)
{
    if (!claim->name->pool)
        remark(claim, problem, "counts go to a numbered file beside it");
    return STEP_NEXT_NAME;
}

static bool lock_structure(struct pcc_file *file)
{
    for (int step = 0; step < LOCK_WAIT_STEPS && !file->lock_error; step++) {
        if (pcc_try_lock(file, LOCK_STRUCTURE))
            return true;
        pcc_sleep(1);
    }
    return false;
}

/* The file is never cut short or rewritten, since another process may have it mapped. */
static enum step discard_file(struct claim *claim)
{
    return pcc_remove(claim->path.bytes) ? use_another_name(claim, "cannot replace the file")
                                         : STEP_AGAIN;
}

static enum step set_damaged_aside(struct claim *claim)
{
    static struct pcc_text aside;
    if (!claim->name->accumulates)
        return discard_file(claim);
    pcc_text_set(&aside, claim->path.bytes);
    pcc_text_add(&aside, ".damaged");
    bool moved = pcc_rename(claim->path.bytes, aside.bytes) == 0;
    remark(claim, "the profile is damaged",
           moved ? "it now ends in .damaged, and a new one is started" : "another file is used");
    return moved ? STEP_AGAIN : STEP_NEXT_NAME;
}

/* A run lasts while any of its processes lives, and through exec. */
static bool is_from_earlier_run(const struct claim *claim)
{
    const struct pcc_file *file = &claim->file;
    if (claim->name->accumulates || claim->forked || file->size == 0 ||
        pcc_is_locked(file, LOCK_FIRST_SEGMENT, PCC_LOCK_COUNT - LOCK_FIRST_SEGMENT))
        return false;
    struct segment segment;
    for (pcc_segment_first(file, &segment); segment.writer != claim->writer;
         pcc_segment_next(file, &segment))
        if (segment.kind > SEGMENT_OTHER)
            return true;
    return false;
}

/* STEP_NEXT_NAME here means that the segment is damaged. */
static enum step map_segment(struct claim *claim, const struct segment *segment)
{
    claim->view = claim->by_copy ? pcc_allocate(pcc_image.size) : NULL;
    if (claim->by_copy &&
        (!claim->view || !pcc_read(&claim->file, segment->offset, claim->view, pcc_image.size))) {
        pcc_free(claim->view, pcc_image.size);
        return failed(claim, PCC_NO_MEMORY);
    }
    int error =
        claim->by_copy ? 0 : pcc_map(&claim->file, segment->offset, pcc_image.size, &claim->view);
    claim->unmappable = error != 0;
    if (error)
        return failed(claim, error);
    if (!pcc_image_is_intact(claim->view, !claim->forked || pcc_image.note < QUICK_CHECK_BYTES)) {
        if (claim->by_copy)
            pcc_free(claim->view, pcc_image.size);
        else
            pcc_unmap(claim->view, pcc_image.size);
        return STEP_NEXT_NAME;
    }
    claim->offset = segment->offset;
    claim->lock = segment->lock;
    return STEP_DONE;
}

/* Leaves `segment` at the first free one of ours, now locked, or at whatever ends the search.
 * Returns how many of ours it passed, the last of which is in `taken`. */
static unsigned lock_free_segment(struct pcc_file *file, struct segment *segment,
                                  struct segment *taken)
{
    unsigned passed = 0;
    for (; segment->kind <= SEGMENT_OTHER; pcc_segment_next(file, segment)) {
        if (segment->kind != SEGMENT_OWN)
            continue;
        if (pcc_try_lock(file, segment->lock))
            break;
        pcc_copy(taken, segment, sizeof *taken);
        passed++;
    }
    return passed;
}

/* `room` is how many writers of this module the file may have; 0 if it may not grow. */
static enum step choose_segment(struct claim *claim, unsigned room, struct segment *chosen)
{
    struct pcc_file *file = &claim->file;
    if (!pcc_is_at(file, claim->path.bytes))
        return STEP_AGAIN;
    if (is_from_earlier_run(claim))
        return discard_file(claim);
    struct segment segment;
    struct segment taken;
    pcc_segment_first(file, &segment);
    unsigned writers = lock_free_segment(file, &segment, &taken);

    /* A name with %m has our signature in it, so nothing else belongs there. */
    if (segment.kind == SEGMENT_DAMAGED || (segment.kind == SEGMENT_FOREIGN && claim->name->pool))
        return set_damaged_aside(claim);
    if (segment.kind == SEGMENT_FOREIGN)
        return use_another_name(claim, "the file holds a profile of another kind or format");
    if (segment.kind == SEGMENT_END && writers && !room)
        return STEP_NEXT_NAME;
    if (segment.kind == SEGMENT_END && writers && writers >= room) {
        remark(claim, "more than 256 processes are counting at once",
               "the rest share counters, and may lose counts without -fprofile-update=atomic");
        claim->shared = true;
        pcc_copy(chosen, &taken, sizeof taken);
        return STEP_DONE;
    }
    if (segment.kind == SEGMENT_END) {
        int error = pcc_segment_append(file, &segment);
        if (error)
            return failed(claim, error);
        pcc_try_lock(file, segment.lock);
    }
    pcc_copy(chosen, &segment, sizeof segment);
    return STEP_DONE;
}

/* Without locks, only a file that no other process knows of has a single writer. */
static enum step claim_private_file(struct claim *claim)
{
    static uint64_t made;
    remark(claim, "the file cannot be locked", "each process gets a file of its own beside it");
    pcc_close(&claim->file);
    pcc_text_add_char(&claim->path, '.');
    pcc_text_add_number(&claim->path,
                        hash_number(hash_number(pcc_process_identity(), (uintptr_t)&made), made),
                        16, 16);
    pcc_text_add(&claim->path, ".profraw");
    made++;
    int error = claim->path.overflow ? PCC_NAME_TOO_LONG
                                     : pcc_segment_create(claim->path.bytes, claim->writer);
    if (!error)
        error = pcc_open(&claim->file, claim->path.bytes, PCC_UPDATE);
    struct segment first;
    first.offset = 0;
    first.lock = LOCK_FIRST_SEGMENT;
    return error ? failed(claim, error) : map_segment(claim, &first);
}

static enum step claim_in_file(struct claim *claim, unsigned room)
{
    struct pcc_file *file = &claim->file;
    if (!file->regular)
        return STEP_DISCARD;
    /* The common way past a busy file of a pool, which takes no waiting and no reading. */
    if (!room && pcc_is_locked(file, LOCK_FIRST_SEGMENT, 1))
        return STEP_NEXT_NAME;
    if (!lock_structure(file))
        return file->lock_error ? claim_private_file(claim)
                                : use_another_name(claim, "another process keeps the file locked");
    struct segment segment;
    segment.offset = segment.lock = 0;
    enum step step = choose_segment(claim, room, &segment);
    /* Before any mapping: a child of a fork would keep that, and with it every lock. */
    pcc_unlock(file, LOCK_STRUCTURE);
    if (step != STEP_DONE)
        return step;
    step = map_segment(claim, &segment);
    if (step != STEP_NEXT_NAME || claim->shared || !lock_structure(file))
        return step;
    step = pcc_is_at(file, claim->path.bytes) ? set_damaged_aside(claim) : STEP_AGAIN;
    pcc_unlock(file, LOCK_STRUCTURE);
    return step;
}

static enum step claim_at_path(struct claim *claim, unsigned room)
{
    int error = pcc_open(&claim->file, claim->path.bytes, PCC_UPDATE);
    if (pcc_error_kind(error) == PCC_MISSING) {
        error = pcc_segment_create(claim->path.bytes, claim->writer);
        return !error || pcc_error_kind(error) == PCC_EXISTS ? STEP_AGAIN : failed(claim, error);
    }
    if (pcc_error_kind(error) == PCC_BUSY) { /* as while Windows renames it, or scans it */
        claim->error = error;
        pcc_sleep(10);
        return STEP_AGAIN;
    }
    if (pcc_error_kind(error) == PCC_DENIED) { /* another user's, perhaps */
        claim->error = error;
        return use_another_name(claim, "the file cannot be written to");
    }
    if (error)
        return failed(claim, error);
    enum step step = claim_in_file(claim, room);
    if (step != STEP_DONE)
        pcc_close(&claim->file);
    return step;
}

static void begin_claim(struct claim *claim)
{
    claim->error = 0;
    claim->unmappable = claim->shared = false;
    claim->problem = NULL;
}

enum claim_result pcc_claim(struct claim *claim)
{
    unsigned files = claim->name->pool ? claim->name->pool : 1;
    begin_claim(claim);
    claim->writer = claim->name->accumulates ? 0 : pcc_process_identity();
    enum step step = STEP_NEXT_NAME;
    for (unsigned index = 0; index < files + SPARE_NAMES && step <= STEP_NEXT_NAME && step;
         index++) {
        pcc_name_expand(claim->name, index, &claim->path);
        step = claim->path.overflow ? failed(claim, PCC_NAME_TOO_LONG) : STEP_AGAIN;
        /* Once the pool is busy, further writers get segments in its last file. */
        unsigned room = index + 1 < files ? 0 : MAX_WRITERS + 1 - files;
        for (int tries = 0; step == STEP_AGAIN && tries < MAX_RETRIES; tries++)
            step = claim_at_path(claim, room);
    }
    if (step == STEP_DONE)
        return CLAIM_MADE;
    if (step != STEP_FAILED)
        pcc_name_expand(claim->name, 0, &claim->path);
    return step == STEP_DISCARD ? CLAIM_DISCARD : CLAIM_FAILED;
}

bool pcc_claim_in(struct claim *claim, const char *path)
{
    begin_claim(claim);
    claim->forked = true;
    claim->by_copy = false;
    claim->writer = 0;
    pcc_text_set(&claim->path, path);
    enum step step = STEP_AGAIN;
    for (int tries = 0; step == STEP_AGAIN && tries < MAX_RETRIES; tries++)
        step = claim_at_path(claim, PCC_LOCK_COUNT);
    return step == STEP_DONE;
}

int pcc_claim_write_back(struct claim *claim)
{
    int error = pcc_write(&claim->file, claim->offset + pcc_image.note,
                          claim->view + pcc_image.note, pcc_image.size - pcc_image.note);
    pcc_free(claim->view, pcc_image.size);
    pcc_close(&claim->file);
    return error;
}

static bool is_vacated(struct pcc_file *file)
{
    struct segment segment;
    for (pcc_segment_first(file, &segment); segment.kind <= SEGMENT_OTHER;
         pcc_segment_next(file, &segment)) {
        uint64_t flags;
        if (!pcc_read(file, segment.note + offsetof(struct profile_note, flags), &flags,
                      sizeof flags) ||
            !(flags & NOTE_VACATED))
            return false;
    }
    return segment.kind == SEGMENT_END;
}

void pcc_claim_remove_vacated(const char *path)
{
    static struct pcc_file file;
    if (pcc_open(&file, path, PCC_UPDATE) != 0)
        return;
    if (pcc_try_lock(&file, LOCK_STRUCTURE) &&
        !pcc_is_locked(&file, LOCK_FIRST_SEGMENT, PCC_LOCK_COUNT - LOCK_FIRST_SEGMENT) &&
        pcc_is_at(&file, path) && is_vacated(&file))
        pcc_remove(path);
    pcc_close(&file);
}
