#include "tool/collect/llvm/proofs.h"

#include "base/arena.h"

struct proving {
    const struct function_map *map;
    const struct source_lines *const *texts;
    bool *has_region; /* for each counter */
    struct proofs *proofs;
};

static uint64_t start_of_code(const struct source_lines *text, uint32_t line)
{
    size_t column = 0;
    while (line && line <= text->count && column < text->items[line].text.size &&
           text->items[line].code[column] <= ' ')
        column++;
    return PLACE_AT(line, column + 1);
}

/* `reached` has, for each region, the last place within it that is proved. */
static void mark_lines(const struct mapped_file *file, const struct source_lines *text,
                       const uint64_t *reached, const struct proofs *proofs)
{
    size_t *open = arena_allocate(file->count, sizeof *open);
    size_t depth = 0;
    size_t next = 0;
    for (uint32_t i = 0; i < proofs->count; i++) {
        uint64_t place = start_of_code(text, proofs->first_line + i);
        for (; next < file->count && file->regions[next].start <= place; next++)
            if (file->regions[next].kind <= REGION_EXPANSION)
                open[depth++] = next;
        while (depth && file->regions[open[depth - 1]].end <= place)
            depth--;
        proofs->is_proved[i] |=
            depth && file->regions[open[depth - 1]].counts[0] && reached[open[depth - 1]] >= place;
    }
}

static bool prove_file(const struct proving *proving, size_t index);

/* Of the regions that have a counter's count, the first is where it rises. */
static bool is_start_proved(const struct proving *proving, const struct region *region)
{
    if (region->kind == REGION_EXPANSION)
        return prove_file(proving, region->expanded);
    size_t counter = function_map_counter(region->terms[0]);
    if (counter >= proving->map->counter_count || proving->has_region[counter])
        return false;
    proving->has_region[counter] = true;
    return region->counts[0] > 0;
}

/* Returns whether any place in it is proved. */
static bool prove_file(const struct proving *proving, size_t index)
{
    const struct mapped_file *file = &proving->map->files[index];
    struct proofs *proofs = &proving->proofs[index];
    uint64_t *reached = arena_allocate(file->count, sizeof *reached);
    size_t *open = arena_allocate(file->count, sizeof *open);
    uint64_t last = 0;
    size_t depth = 0;
    for (size_t i = 0; i < file->count; i++) {
        proofs->first_line = LINE_OF(file->regions->start);
        if (LINE_OF(file->regions[i].end) >= proofs->first_line + proofs->count)
            proofs->count = LINE_OF(file->regions[i].end) - proofs->first_line + 1;
    }
    proofs->is_proved = arena_allocate(proofs->count, sizeof(bool));
    for (size_t i = 0; i <= file->count; i++) {
        uint64_t start = i < file->count ? file->regions[i].start : UINT64_MAX;
        for (; depth && file->regions[open[depth - 1]].end <= start; depth--)
            reached[open[depth - 1]] = last;
        if (i == file->count || file->regions[i].kind > REGION_EXPANSION)
            continue;
        open[depth++] = i;
        if (is_start_proved(proving, &file->regions[i]) &&
            LINE_OF(start) - proofs->first_line < proofs->count) {
            last = start;
            proofs->is_proved[LINE_OF(start) - proofs->first_line] = true;
        }
    }
    mark_lines(file, proving->texts[index], reached, proofs);
    return last != 0;
}

struct proofs *proofs_find(const struct function_map *map, const struct source_lines *const *texts)
{
    struct proving proving = {map, texts, arena_allocate(map->counter_count, sizeof(bool)),
                              arena_allocate(map->file_count, sizeof(struct proofs))};
    prove_file(&proving, map->main);
    return proving.proofs;
}
