#include "runtime/process/thread_sets.h"

#include "runtime/process/doubts.h"
#include "runtime/process/mutex.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#if defined __x86_64__ && defined __LP64__

enum {
    MAX_MODULES = 32, /* with two mappings in each set, a quarter of what Linux allows by default */
    HAS_BASE_INSTRUCTIONS = 2, /* in AT_HWCAP2, since Linux 5.9 */
    FIXED_IF_FREE = 0x100000
};

/* Linux maps nothing there by itself. Programs are at 85 TiB or near 0, and libraries at 127 TiB.
 */
#define FIRST_DISTANCE_BELOW (UINT64_C(1) << 44)
#define FIRST_DISTANCE_ABOVE (UINT64_C(1) << 40)
#define STRIDE (UINT64_C(1) << 33)
#define LOW_ADDRESSES (UINT64_C(1) << 32)

static uint64_t gs_base(void)
{
    uint64_t base;
    __asm__ volatile("rdgsbase %0\n" OWN_GS_MARK : "=r"(base));
    return base;
}

static void set_gs_base(uint64_t base)
{
    __asm__ volatile("wrgsbase %0\n" OWN_GS_MARK : : "r"(base) : "memory");
}

static uintptr_t thread_storage(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Valgrind would not notice a change of code. This is its request, which otherwise does nothing. */
static bool is_under_valgrind(void)
{
    static const uint64_t request[6] = {0x1001};
    uint64_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi\n rolq $13, %%rdi\n rolq $61, %%rdi\n rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(request)
                     : "cc", "memory");
    return answer != 0;
}

static uint64_t distance_of(const struct thread_sets *sets, uint32_t index)
{
    return sets->lie_above ? FIRST_DISTANCE_ABOVE + index * STRIDE
                           : -(FIRST_DISTANCE_BELOW + index * STRIDE);
}

static char *place_of(const struct thread_sets *sets, const struct pcc_increments *increments,
                      uint32_t index)
{
    return (char *)((uintptr_t)increments->counters + distance_of(sets, index));
}

static bool map_sets(const struct thread_sets *sets, struct pcc_increments *increments,
                     uint32_t count)
{
    for (; increments->set_count < count; increments->set_count++) {
        bool (*map_set)(uint32_t, char *) = increments->map_set;
        char *place = place_of(sets, increments, increments->set_count);
        char *room = mmap(place, increments->counter_bytes, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | FIXED_IF_FREE, -1, 0);
        if (room == place && map_set && map_set(increments->set_count, place))
            continue;
        if (room != MAP_FAILED)
            pcc_unmap(room, increments->counter_bytes);
        return false;
    }
    return true;
}

static void unmap_sets(const struct thread_sets *sets, struct pcc_increments *increments)
{
    while (increments->set_count)
        pcc_unmap(place_of(sets, increments, --increments->set_count), increments->counter_bytes);
}

static bool use_lock(struct pcc_member *member)
{
    bool is_atomic = pcc_prefixes_use_lock(&member->increments);
    if (!is_atomic)
        member->on_race();
    return is_atomic;
}

static void use_lock_everywhere(struct process *process)
{
    bool is_atomic = true;
    for (struct pcc_member *member = process->members; member; member = member->next)
        is_atomic &= use_lock(member);
    if (is_atomic)
        process->sets.phase = SETS_GIVEN_UP;
}

void pcc_sets_give_up(struct process *process)
{
    struct pcc_turn turn;
    if (process->sets.phase == SETS_GIVEN_UP || pcc_process_is_filtered())
        return;
    pcc_take_turn(&turn, &process->mutex, false); /* a holder that is stuck changes no list */
    use_lock_everywhere(process);
    pcc_end_turn(&turn);
}

static bool is_waiting(const struct pcc_member *member)
{
    return member->increments.map_set && !pcc_prefixes_are_gs(&member->increments);
}

static bool has_waiting_member(struct process *process)
{
    struct pcc_turn turn;
    bool has = false;
    if (pcc_take_turn(&turn, &process->mutex, false))
        for (const struct pcc_member *member = process->members; member; member = member->next)
            has |= is_waiting(member);
    pcc_end_turn(&turn);
    return has;
}

/* The list has the latest module first, so the program comes before the libraries that it needs. */
static void change_members(struct process *process)
{
    struct thread_sets *sets = &process->sets;
    unsigned changed = 0;
    for (const struct pcc_member *member = process->members; member; member = member->next)
        changed += pcc_prefixes_are_gs(&member->increments);
    for (struct pcc_member *member = process->members; member; member = member->next) {
        struct pcc_increments *increments = &member->increments;
        if (!is_waiting(member))
            continue;
        bool is_low = (uintptr_t)increments->counters < LOW_ADDRESSES;
        if (!changed && !sets->count)
            sets->lie_above = is_low;
        if (changed < MAX_MODULES && is_low == sets->lie_above &&
            map_sets(sets, increments, sets->count))
            pcc_prefixes_use_gs(increments);
        else
            pcc_prefixes_use_lock(increments);
        changed += pcc_prefixes_are_gs(increments);
    }
}

static bool can_begin(void)
{
    return getauxval(AT_HWCAP2) & HAS_BASE_INSTRUCTIONS && !is_under_valgrind() && !gs_base() &&
           pcc_process_is_alone();
}

void pcc_sets_look(struct process *process)
{
    struct thread_sets *sets = &process->sets;
    struct pcc_turn turn;
    if (sets->phase == SETS_GIVEN_UP || process->filter != PCC_FILTER_NONE ||
        (sets->phase == SETS_UNUSED && !(has_waiting_member(process) && can_begin())))
        return;
    if (pcc_doubts_about_threads(process) || pcc_doubts_about_gs(process)) {
        pcc_sets_give_up(process);
        return;
    }
    if (pcc_take_turn(&turn, &process->mutex, false) && sets->phase != SETS_GIVEN_UP) {
        if (sets->phase == SETS_UNUSED)
            sets->process = pcc_process_id();
        sets->phase = SETS_IN_USE;
        change_members(process);
    }
    pcc_end_turn(&turn);
}

/* Nothing runs when a thread ends: it may count in the last of its destructors. The C library hands
 * a thread's storage on only after its end, which saves asking the kernel. */
static uint32_t find_ended(const struct thread_sets *sets)
{
    uint32_t index = 0;
    while (index < sets->count && sets->owners[index].storage != thread_storage())
        index++;
    for (uint32_t asked = sets->count; index == sets->count && asked > 0; asked--)
        if (!pcc_thread_exists(sets->process, sets->owners[asked - 1].thread))
            index = asked - 1;
    return index;
}

static bool add_set(struct process *process)
{
    struct thread_sets *sets = &process->sets;
    if (sets->count == MAX_THREAD_SETS || sets->is_full) {
        use_lock_everywhere(process);
        return false;
    }
    bool is_whole = true;
    for (struct pcc_member *member = process->members; member; member = member->next)
        if (pcc_prefixes_are_gs(&member->increments) &&
            !map_sets(sets, &member->increments, sets->count + 1))
            is_whole &= use_lock(member);
    sets->count += is_whole;
    return is_whole;
}

static bool has_own_set(const struct thread_sets *sets, uint32_t thread)
{
    uint64_t past_first = gs_base() - distance_of(sets, 0);
    uint64_t index = (sets->lie_above ? past_first : -past_first) / STRIDE;
    return index < sets->count && sets->owners[index].thread == thread;
}

void pcc_sets_enter(struct process *process)
{
    struct thread_sets *sets = &process->sets;
    struct pcc_turn turn;
    if (sets->phase != SETS_IN_USE || pcc_process_is_filtered())
        return;
    uint32_t thread = pcc_thread_id();
    if (has_own_set(sets, thread) || sets->process != pcc_process_id())
        return;
    set_gs_base(0); /* it is the creator's, and the runtime may call instrumented code */
    if (!pcc_take_turn(&turn, &process->mutex, false)) {
        use_lock_everywhere(process);
    } else if (sets->phase == SETS_IN_USE) {
        uint32_t index = find_ended(sets);
        if (index < sets->count || add_set(process)) {
            sets->owners[index].storage = thread_storage();
            sets->owners[index].thread = thread;
            set_gs_base(distance_of(sets, index));
        }
    }
    pcc_end_turn(&turn);
}

void pcc_sets_forget_in_child(struct process *process)
{
    struct thread_sets *sets = &process->sets;
    if (!sets->count || pcc_process_is_filtered())
        return;
    if (sets->phase == SETS_IN_USE)
        set_gs_base(0);
    sets->process = pcc_process_id();
    sets->count = 0;
    for (struct pcc_member *member = process->members; member; member = member->next)
        unmap_sets(sets, &member->increments);
}

/* At exit the library's code may still run, in threads whose sets will lack it. */
void pcc_sets_leave(struct process *process, struct pcc_member *member, bool is_unloading)
{
    if (pcc_process_is_filtered())
        return;
    if (!use_lock(member) && !is_unloading)
        process->sets.is_full = true;
    if (is_unloading)
        unmap_sets(&process->sets, &member->increments);
}

#else

void pcc_sets_look(struct process *process)
{
    (void)process;
}

void pcc_sets_enter(struct process *process)
{
    (void)process;
}

void pcc_sets_give_up(struct process *process)
{
    (void)process;
}

void pcc_sets_forget_in_child(struct process *process)
{
    (void)process;
}

void pcc_sets_leave(struct process *process, struct pcc_member *member, bool is_unloading)
{
    (void)process;
    (void)member;
    (void)is_unloading;
}

#endif
