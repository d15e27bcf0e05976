#include "tool/collect/llvm/pairing.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"

struct entry {
    uint64_t name_hash, structure_hash;
    const void *item;
    bool is_record;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *one = left;
    const struct entry *other = right;
    ORDER_BY(one->name_hash, other->name_hash);
    ORDER_BY(one->structure_hash, other->structure_hash);
    ORDER_BY(one->is_record, other->is_record);
    return order_of((uintptr_t)one->item, (uintptr_t)other->item);
}

static void add_pair(struct pairs *pairs, const struct mapped_function *function,
                     const struct function_record *record)
{
    pairs->items[pairs->count++] = (struct pair){function, record};
}

/* rustc's names are those of one function in all the world, of which each unit may have a copy. */
static const struct mapped_function *rust_original(const struct pairs *pairs, size_t first)
{
    const struct mapped_function *function =
        first < pairs->count ? pairs->items[first].function : NULL;
    for (size_t i = 0; function && i < function->unit->files.count; i++)
        if (text_ends(function->unit->files.items[i], ".rs"))
            return function;
    return NULL;
}

/* Takes the entries of one name. Two records may share their counters, which count only once. */
static void pair_name(struct pairs *pairs, const struct entry *entries, size_t count)
{
    bool is_mapped = false;
    for (size_t i = 0; i < count; i++)
        is_mapped |= !entries[i].is_record;
    for (size_t first = 0, end = 0; first < count && is_mapped; first = end) {
        size_t waiting = pairs->count;
        size_t family = waiting;
        const struct function_record *last = NULL;
        for (; end < count && entries[end].structure_hash == entries[first].structure_hash; end++) {
            const struct function_record *record = entries[end].item;
            if (!entries[end].is_record) {
                add_pair(pairs, entries[end].item, NULL);
            } else if (!last || last->first_counter != record->first_counter) {
                if (waiting == pairs->count)
                    add_pair(pairs, rust_original(pairs, family), NULL);
                pairs->items[waiting++].record = last = record;
            }
        }
    }
}

/* The mappings that objects have for lost records, by name, structure and unit. */
struct search {
    struct map wanted, found;
    uint64_t linked_at;
};

static struct mapped_function *copy_function(const struct mapped_function *function)
{
    struct mapped_unit unit = {.reference = function->unit->reference};
    unit.files.items =
        (const char **)heap_resize(NULL, function->unit->files.count, sizeof(char *));
    for (; unit.files.count < function->unit->files.count; unit.files.count++)
        unit.files.items[unit.files.count] =
            heap_text(function->unit->files.items[unit.files.count]);
    struct mapped_function copy = *function;
    copy.unit = (void *)heap_copy(&unit, sizeof unit);
    copy.encoded.data = (void *)heap_copy(copy.encoded.data, copy.encoded.size);
    return (void *)heap_copy(&copy, sizeof copy);
}

static void search_object(void *context, const char *path, const struct mapping *mapping)
{
    struct search *search = context;
    if (mapping->object.linked || file_status(path).modified > search->linked_at)
        return;
    for (const struct mapped_function *function = mapping->functions;
         function < mapping->functions + mapping->function_count; function++) {
        uint64_t key[] = {function->name_hash, function->structure_hash, function->unit->reference};
        if (!map_get(&search->wanted, KEY_OF(key[0])) || mapping_is_unused(function))
            continue;
        void **place = map_place(&search->found, KEY_OF(key));
        if (!*place)
            *place = copy_function(function);
    }
}

/* Takes the pairs of one name and structure. The units that have it must be just as many, or else
 * all have the same mapping. */
static void fill_family(struct pair *pairs, size_t count, const struct mapping *mapping,
                        const struct search *search)
{
    const struct mapped_function **found = NULL;
    size_t found_count = 0;
    bool all_same = true;
    for (const struct mapped_unit *unit = mapping->units;
         unit < mapping->units + mapping->unit_count; unit++) {
        uint64_t key[] = {pairs->record->name_hash, pairs->record->structure_hash, unit->reference};
        const struct mapped_function *function = map_get(&search->found, KEY_OF(key));
        if (pairs->function && pairs->function->unit->reference == unit->reference)
            function = pairs->function;
        if (!function)
            continue;
        found =
            (const struct mapped_function **)arena_grow((void *)found, found_count, sizeof(void *));
        found[found_count++] = function;
        all_same &= function == found[0];
    }
    for (size_t i = 0; i < count && (found_count == count || (found_count > count && all_same));
         i++)
        pairs[i].function = found[i];
}

static bool is_same_family(const struct pair *one, const struct pair *other)
{
    return one->record && other->record && one->record->name_hash == other->record->name_hash &&
           one->record->structure_hash == other->record->structure_hash;
}

static void find_lost(struct pairs pairs, const struct mapping *mapping,
                      struct artefacts *artefacts, uint64_t linked_at)
{
    struct search search = {.linked_at = linked_at};
    struct map units = {0};
    for (size_t i = 0; i < pairs.count; i++)
        if (!pairs.items[i].function)
            map_add(&search.wanted, KEY_OF(pairs.items[i].record->name_hash));
    if (!search.wanted.count)
        return;
    for (size_t i = 0; i < mapping->unit_count; i++)
        map_add(&units, KEY_OF(mapping->units[i].reference));
    artefacts_visit(artefacts, &(struct artefact_visit){
                                   .units = &units, .visit = search_object, .context = &search});
    for (size_t first = 0, end = 1; first < pairs.count; first = end++) {
        while (end < pairs.count && is_same_family(&pairs.items[first], &pairs.items[end]))
            end++;
        if (pairs.items[first].record && !pairs.items[end - 1].function)
            fill_family(pairs.items + first, end - first, mapping, &search);
    }
    map_free(&units);
    map_free(&search.wanted);
    map_free(&search.found);
}

/* The mapping's order is as a rule that of the text, in which a source keeps its rows. */
static int compare_pairs(const void *left, const void *right)
{
    const struct pair *one = left;
    const struct pair *other = right;
    ORDER_BY((uintptr_t)one->function, (uintptr_t)other->function);
    return order_of((uintptr_t)one->record, (uintptr_t)other->record);
}

struct pairs pairs_make(const struct mapping *mapping, const struct segment *segment,
                        struct artefacts *artefacts, uint64_t linked_at)
{
    size_t record_count = segment_function_count(segment);
    struct function_record *records = arena_allocate(record_count, sizeof *records);
    struct entry *entries = arena_allocate(record_count + mapping->function_count, sizeof *entries);
    struct pairs pairs = {
        arena_allocate(record_count + mapping->function_count, sizeof *pairs.items), 0};
    size_t count = 0;
    for (; count < record_count; count++) {
        records[count] = segment_function(segment, count);
        entries[count] = (struct entry){records[count].name_hash, records[count].structure_hash,
                                        &records[count], true};
    }
    for (const struct mapped_function *function = mapping->functions;
         function < mapping->functions + mapping->function_count; function++) {
        if (mapping_is_unused(function))
            add_pair(&pairs, function, NULL);
        else
            entries[count++] =
                (struct entry){function->name_hash, function->structure_hash, function, false};
    }
    array_sort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].name_hash == entries[first].name_hash)
            end++;
        pair_name(&pairs, entries + first, end - first);
    }
    find_lost(pairs, mapping, artefacts, linked_at);
    array_sort(pairs.items, pairs.count, sizeof *pairs.items, compare_pairs);
    return pairs;
}
