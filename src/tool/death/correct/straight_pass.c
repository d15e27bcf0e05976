#include "tool/death/correct/straight_pass.h"

#include "base/arena.h"

enum {
    MOST_TRIALS = 2000
};

struct search {
    struct function_map *map;
    const uint32_t *terms;
    size_t count;
    uint64_t *counters;
    int trials;
};

enum verdict {
    FITS,
    TOO_LOW,
    TOO_HIGH
};

/* `low` is then a term that has to be raised. */
static enum verdict judge(const struct search *search, uint32_t *low)
{
    const struct function_map *map = search->map;
    enum verdict verdict = FITS;
    for (size_t i = 0; i < search->count; i++) {
        int64_t value = function_map_value(map, search->counters, search->terms[i]);
        if (value > 1)
            return TOO_HIGH;
        if (value < 1 && !verdict && (search->terms[i] != TERM_ZERO || i + 1 == search->count)) {
            *low = search->terms[i];
            verdict = TOO_LOW;
        }
    }
    for (const struct mapped_file *file = map->files;
         file < map->files + map->file_count && !verdict; file++) {
        for (const struct region *region = file->regions;
             region < file->regions + file->count && !verdict; region++) {
            *low = region->terms[region->counts[0] >= 0];
            verdict = region->counts[0] < 0 || region->counts[1] < 0 ? TOO_LOW : FITS;
        }
    }
    return verdict;
}

/* Counters are numbered in the order of the text, so the lowest is that of the outermost statement.
 */
static bool extend(struct search *search)
{
    uint32_t low = TERM_ZERO;
    function_map_count(search->map, search->counters);
    enum verdict verdict = judge(search, &low);
    if (verdict != TOO_LOW)
        return verdict == FITS;
    const int64_t *weights = function_map_weights(search->map, low);
    for (size_t i = 0; i < search->map->counter_count && search->trials > 0; i++) {
        if (weights[i] <= 0 || search->counters[i])
            continue;
        search->trials--;
        search->counters[i] = 1;
        if (extend(search))
            return true;
        search->counters[i] = 0;
    }
    return false;
}

bool straight_pass_find(struct function_map *map, const uint32_t *terms, size_t count)
{
    struct search search = {map, terms, count, arena_allocate(map->counter_count, sizeof(uint64_t)),
                            MOST_TRIALS};
    search.counters[0] = 1;
    return extend(&search);
}
