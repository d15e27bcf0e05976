#include "runtime/llvm/values.h"

#include "format/hash.h"
#include "os/os.h"
#include "runtime/llvm/layout.h"

/* No function is at offset 0: a module starts with its file header. */
enum {
    VALUE_UNUSED = 0,
    EARLY_EVENTS = 256,
    LOCK_TRIES = 1000
};

/* A target in another module has no name in the profile. It is told from others by its place in
 * its page, which stays the same from run to run. */
#define FOREIGN_VALUE(address) (UINT64_C(1) << 62 | ((address) & 0xfff))

static const uint16_t size_ranges[SIZE_SLOTS] = {0,  1,  2,  3,  4,  5,   6,   7,   8,   9,   16,
                                                 17, 32, 33, 64, 65, 128, 129, 256, 257, 512, 513};

/* A hook's call from before the segment existed, such as from another module's constructor. */
struct event {
    void *record; /* NULL for a timestamp, whose slot is in `value` */
    uint32_t site;
    uint64_t value, count;
};

/* A function of ours that the loader bound to another module's copy. */
struct interposed_function {
    uintptr_t address, value;
};

static char *live_segment;
static struct event early_events[EARLY_EVENTS];
static size_t early_event_count;
static struct interposed_function *interposed_functions;
static size_t interposed_capacity; /* a power of two */
static int admitting;              /* held while a value is given a slot */

static struct interposed_function *find_interposed(uintptr_t address)
{
    size_t at = (size_t)hash_number(0, address);
    while (interposed_functions[at &= interposed_capacity - 1].address &&
           interposed_functions[at].address != address)
        at++;
    return &interposed_functions[at];
}

static void list_interposed(size_t count)
{
    for (interposed_capacity = 2; interposed_capacity < 2 * count;)
        interposed_capacity *= 2;
    interposed_functions = pcc_allocate(interposed_capacity * sizeof *interposed_functions);
    size_t index = 0;
    for (struct record *record = NULL; interposed_functions && (record = next_record(record));
         index++)
        if (value_of_function(record, index) > pcc_module.size)
            *find_interposed(record->function) =
                (struct interposed_function){record->function, value_of_function(record, index)};
}

void pcc_values_prepare(void)
{
    size_t offset = pcc_image.values;
    size_t interposed_count = 0;
    for (struct record *record = NULL; (record = next_record(record));) {
        size_t size = value_block_bytes(record);
        if (size)
            record->values = offset;
        offset += size;
        interposed_count += value_of_function(record, 0) > pcc_module.size;
    }
    if (interposed_count)
        list_interposed(interposed_count);
}

void pcc_values_free(void)
{
    pcc_free(interposed_functions, interposed_capacity * sizeof *interposed_functions);
    interposed_functions = NULL;
}

/* The offset of a site's slots, and its kind; 0 if there is no such site. A record's sites are
 * numbered through all its kinds. */
static inline size_t find_site(const struct record *record, size_t site, int *kind)
{
    size_t offset = record->values + 8;
    for (*kind = 0; *kind < VALUE_KINDS; ++*kind) {
        size_t sites = record->sites[*kind];
        size_t site_bytes = slots_per_site(*kind) * sizeof(struct profraw_value);
        offset += sites ? kind_header_bytes(sites) : 0;
        if (site < sites)
            return offset + site * site_bytes;
        offset += sites * site_bytes;
        site -= sites;
    }
    return 0;
}

void pcc_values_write(char *segment, const struct record *record)
{
    if (!any_sites(record))
        return;
    uint32_t *block = (void *)(segment + record->values);
    block[0] = (uint32_t)value_block_bytes(record);
    uint32_t *header = block + 2;
    for (int kind = 0; kind < VALUE_KINDS; kind++) {
        size_t sites = record->sites[kind];
        if (!sites)
            continue;
        block[1]++;
        header[0] = (uint32_t)kind;
        header[1] = (uint32_t)sites;
        pcc_fill(header + 2, (unsigned char)slots_per_site(kind), sites);
        struct profraw_value *slots = (void *)((char *)header + kind_header_bytes(sites));
        for (; sites--; slots += slots_per_site(kind)) {
            for (size_t i = 0; kind == VALUE_MEMORY_SIZE && i < SIZE_SLOTS; i++)
                slots[i].value = size_ranges[i];
        }
        header = (void *)slots;
    }
}

/* Gives a new value a free slot. At a full site it wears down the count of the least used one, and
 * takes that slot once nothing is left. The optimiser's thresholds are tuned to this rule, which is
 * that of the toolchain's runtime: a total of the rest would outrank the hottest target. */
static void take_slot(struct profraw_value *slots, uint64_t value, uint64_t count)
{
    struct profraw_value *least = slots;
    for (struct profraw_value *slot = slots; slot < slots + TARGET_SLOTS; slot++) {
        if (slot->value == value || slot->value == VALUE_UNUSED) {
            slot->value = value;
            slot->count += count;
            return;
        }
        if (slot->count < least->count)
            least = slot;
    }
    uint64_t worn = least->count;
    if (worn > count)
        least->count = worn - count;
    else
        *least = (struct profraw_value){value, count};
}

static void admit(struct profraw_value *slots, uint64_t value, uint64_t count)
{
    bool is_shared = (uintptr_t)slots - (uintptr_t)live_segment < pcc_image.size;
    /* The holder may be the very thread that a signal has interrupted, so do not wait for ever. */
    for (int tries = 0; is_shared && __atomic_exchange_n(&admitting, 1, __ATOMIC_ACQUIRE); tries++)
        if (tries == LOCK_TRIES)
            return;
    take_slot(slots, value, count);
    if (is_shared)
        __atomic_store_n(&admitting, 0, __ATOMIC_RELEASE);
}

static inline void count_target(struct profraw_value *slots, uint64_t value, uint64_t count)
{
    struct profraw_value *slot = slots;
    while (slot < slots + TARGET_SLOTS - 1 && slot->value != value && slot->value != VALUE_UNUSED)
        slot++;
    if (slot->value == value)
        slot->count += count;
    else
        admit(slots, value, count);
}

static inline uint64_t value_of_target(uintptr_t address)
{
    uint64_t value = address - pcc_module.start;
    if (value >= pcc_module.size)
        value = interposed_functions ? find_interposed(address)->value : VALUE_UNUSED;
    return value == VALUE_UNUSED ? FOREIGN_VALUE(address) : value;
}

static inline size_t size_slot(uint64_t size)
{
    if (size <= 8 || size > 512)
        return size <= 8 ? (size_t)size : SIZE_SLOTS - 1;
    size_t power = 31 - (size_t)__builtin_clz((unsigned)size);
    return 2 * power + 2 + ((size & (size - 1)) != 0);
}

static void remember(void *record, uint32_t site, uint64_t value, uint64_t count)
{
    for (size_t i = 0; i < early_event_count; i++) {
        struct event *event = &early_events[i];
        if (event->record == record && event->site == site && event->value == value) {
            event->count += count;
            return;
        }
    }
    size_t next = early_event_count;
    if (next < EARLY_EVENTS) {
        early_events[next] = (struct event){record, site, value, count};
        early_event_count = next + 1;
    }
}

static inline void count_value(uint64_t value, void *record, uint32_t site, uint64_t count)
{
    char *segment = live_segment;
    if (!segment) {
        if (!pcc_image.size)
            remember(record, site, value, count);
        return;
    }
    segment = thread_segment_or(segment);
    int kind;
    size_t offset = find_site(record, site, &kind);
    struct profraw_value *slots = (void *)(segment + offset);
    if (!offset)
        return;
    if (kind == VALUE_MEMORY_SIZE)
        slots[size_slot(value)].count += count;
    else
        count_target(slots, value_of_target((uintptr_t)value), count);
}

void __llvm_profile_instrument_target(uint64_t address, void *record, uint32_t site)
{
    count_value(address, record, site, 1);
}

void __llvm_profile_instrument_memop(uint64_t size, void *record, uint32_t site)
{
    count_value(size, record, site, 1);
}

void __llvm_profile_instrument_target_value(uint64_t value, void *record, uint32_t site,
                                            uint64_t count)
{
    count_value(value, record, site, count);
}

/* The sequence goes on from run to run, so a profile holds the order of first calls overall. */
void __llvm_profile_set_timestamp(uint64_t *slot)
{
    char *segment = live_segment;
    if (!segment) {
        if (!pcc_image.size)
            remember(NULL, 0, (uintptr_t)slot, 1);
        return;
    }
    uintptr_t in_section = (uintptr_t)slot - (uintptr_t)pcc_sections.counters.start;
    if (in_section < pcc_sections.counters.size)
        slot = (void *)(segment + pcc_image.counters + in_section);
    if (*slot == 0 || *slot == UINT64_MAX)
        *slot = __atomic_add_fetch(&image_note(segment)->timestamps, 1, __ATOMIC_RELAXED);
}

void pcc_values_start(char *segment)
{
    if (live_segment == segment && !admitting && !early_event_count)
        return;
    live_segment = segment;
    admitting = 0; /* a forked child lacks the thread that held it */
    for (size_t i = 0; segment && i < early_event_count; i++) {
        const struct event *event = &early_events[i];
        if (event->record)
            count_value(event->value, event->record, event->site, event->count);
        else
            __llvm_profile_set_timestamp((uint64_t *)(uintptr_t)event->value);
    }
    early_event_count = 0;
}

static void add_site(struct profraw_value *to, const struct profraw_value *from,
                     const struct profraw_value *base, int kind)
{
    for (size_t i = 0; i < slots_per_site(kind); i++) {
        uint64_t before = from[i].value == base[i].value ? base[i].count : 0;
        if (from[i].count <= before)
            continue;
        if (kind == VALUE_MEMORY_SIZE)
            to[i].count += from[i].count - before;
        else
            count_target(to, from[i].value, from[i].count - before);
    }
}

void pcc_values_add(char *to, const char *from, const char *base)
{
    for (struct record *record = NULL; (record = next_record(record));) {
        int kind;
        size_t at;
        for (size_t site = 0; (at = find_site(record, site, &kind)); site++)
            add_site((void *)(to + at), (const void *)(from + at), (const void *)(base + at), kind);
    }
}
