#include "tool/read/covmap/function_map.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/read/covmap/expansions.h"

/* A term is a tag and a number. */
enum {
    TAG_BITS = 2,
    TAG_MASK = 3,
    TAG_COUNTER = 1,
    TAG_DIFFERENCE = 2,
    TAG_SUM = 3
};

/* Where a region starts with the tag 0, one more bit marks an expansion, and the rest is a kind. */
enum {
    EXPANSION_BIT = 4,
    KIND_SHIFT = 3,
    STORED_CODE = 0,
    STORED_SKIPPED = 2,
    STORED_BRANCH = 4,
    STORED_DECISION = 5,
    STORED_CONDITION = 6,
    MOST_COUNTERS = 1 << 24,
    DEEPEST_EXPANSION = 2000
};

#define GAP_BIT 0x80000000U

/* Whether its operands are added or subtracted is said by each term that refers to it. */
struct expression {
    uint32_t operands[2];
    uint64_t values[2];
    enum {
        UNSEEN,
        WAITING,
        ORDERED
    } state;
};

static uint32_t take_word(struct reader *reader)
{
    return (uint32_t)reader_number(reader, UINT32_MAX);
}

/* Each item takes a byte at least. */
static size_t take_count(struct reader *reader)
{
    return (size_t)reader_number(reader, reader->rest.size);
}

static uint32_t check_term(struct reader *reader, struct function_map *map, uint32_t term)
{
    uint32_t number = term >> TAG_BITS;
    uint32_t tag = term & TAG_MASK;
    reader->overrun |= number >= (tag >= TAG_DIFFERENCE ? map->expression_count : MOST_COUNTERS);
    if (tag == TAG_COUNTER && number >= map->counter_count)
        map->counter_count = number + 1;
    return tag ? term : TERM_ZERO;
}

static void take_terms(struct reader *reader, struct function_map *map, uint32_t terms[2])
{
    for (int i = 0; i < 2; i++)
        terms[i] = check_term(reader, map, take_word(reader));
}

/* False if the expressions refer to each other in a circle. */
static bool order_expressions(struct function_map *map)
{
    uint32_t *stack = arena_allocate(map->expression_count, sizeof *stack);
    map->order = arena_allocate(map->expression_count, sizeof *map->order);
    for (uint32_t first = 0, depth = 0, done = 0; first < map->expression_count; first++) {
        if (map->expressions[first].state == UNSEEN)
            stack[depth++] = first;
        while (depth) {
            struct expression *top = &map->expressions[stack[depth - 1]];
            uint32_t wanted = TERM_ZERO;
            top->state = WAITING;
            for (int i = 0; i < 2; i++)
                if (top->operands[i] & TAG_DIFFERENCE &&
                    map->expressions[top->operands[i] >> TAG_BITS].state != ORDERED)
                    wanted = top->operands[i];
            if (wanted && map->expressions[wanted >> TAG_BITS].state == WAITING)
                return false;
            if (wanted) {
                stack[depth++] = wanted >> TAG_BITS;
            } else {
                top->state = ORDERED;
                map->order[done++] = stack[--depth];
            }
        }
    }
    return true;
}

static int take_condition(struct reader *reader)
{
    return (int)reader_number(reader, INT16_MAX) - 1;
}

static void read_kind(struct reader *reader, struct function_map *map, struct region *region)
{
    uint32_t word = take_word(reader);
    uint32_t kind = word >> KIND_SHIFT;
    if (word & TAG_MASK) {
        region->terms[0] = check_term(reader, map, word);
    } else if (word & EXPANSION_BIT) {
        *region = (struct region){.kind = REGION_EXPANSION, .expanded = kind};
        reader->overrun |= kind >= map->file_count;
    } else if (kind == STORED_BRANCH || kind == STORED_CONDITION) {
        region->kind = kind == STORED_BRANCH ? REGION_BRANCH : REGION_CONDITION;
        take_terms(reader, map, region->terms);
    } else if (kind == STORED_DECISION) {
        region->kind = REGION_DECISION;
        region->bitmap = take_word(reader);
        region->condition_count = (uint32_t)reader_number(reader, INT16_MAX);
    } else {
        region->kind = kind == STORED_SKIPPED ? REGION_SKIPPED : REGION_CODE;
        reader->overrun |= kind != STORED_SKIPPED && kind != STORED_CODE;
    }
    if (region->kind == REGION_CONDITION) {
        region->condition = take_condition(reader);
        region->next[true] = take_condition(reader);
        region->next[false] = take_condition(reader);
    }
}

/* clang has been known to end a region before its start. Such a one is taken as empty. */
static void read_regions(struct reader *reader, struct function_map *map, struct mapped_file *file)
{
    uint64_t line = 0;
    file->count = take_count(reader);
    file->regions = arena_allocate(file->count, sizeof *file->regions);
    for (struct region *region = file->regions; region < file->regions + file->count; region++) {
        read_kind(reader, map, region);
        line += take_word(reader);
        uint32_t column = take_word(reader);
        uint64_t end_line = line + take_word(reader);
        uint32_t end_column = take_word(reader);
        if (end_column & GAP_BIT && region->kind == REGION_CODE)
            region->kind = REGION_GAP;
        end_column &= ~GAP_BIT;
        bool is_whole_lines = !column && !end_column;
        region->start = PLACE_AT(line, is_whole_lines ? 1 : column);
        region->end = PLACE_AT(end_line, is_whole_lines ? UINT32_MAX : end_column);
        if (end_line > UINT32_MAX || region->end < region->start)
            region->end = region->start;
        reader->overrun |= line > MAPPING_LAST_LINE || LINE_OF(region->end) > MAPPING_LAST_LINE;
    }
}

/* clang 19 lists a system header that a function includes, but stores nothing for it, not even a
 * count of 0. So the later files' regions have moved up. They are put back if the files of other
 * names are just as many as are missing, and are otherwise left out. */
static void place_stray_regions(struct function_map *map, size_t stored)
{
    size_t own = 0;
    for (size_t i = 0; i < map->file_count; i++)
        own += map->files[i].name == map->files[0].name;
    bool is_certain = own == stored;
    for (size_t i = map->file_count; i-- > 1;) {
        struct mapped_file *file = &map->files[i];
        bool has_regions = is_certain && file->name == map->files[0].name;
        own -= has_regions;
        file->count = has_regions ? map->files[own].count : 0;
        file->regions = map->files[own].regions;
    }
}

/* False unless the files form a tree. */
static bool link_files(struct function_map *map)
{
    for (uint32_t i = 0; i < map->file_count; i++) {
        for (size_t at = 0; at < map->files[i].count; at++) {
            const struct region *region = &map->files[i].regions[at];
            if (region->kind != REGION_EXPANSION)
                continue;
            if (map->files[region->expanded].user)
                return false;
            map->files[region->expanded].user = region;
            map->files[region->expanded].parent = i;
        }
    }
    for (size_t i = 0; i < map->file_count; i++) {
        size_t depth = 0;
        for (size_t at = i; map->files[at].user; at = map->files[at].parent)
            if (++depth > DEEPEST_EXPANSION)
                return false;
    }
    while (map->files[map->main].user)
        map->main++;
    return true;
}

bool function_map_read(const struct mapped_function *function, struct function_map *map)
{
    struct reader reader = {function->encoded, false};
    *map = (struct function_map){.file_count = take_count(&reader), .counter_count = 1};
    map->files = arena_allocate(map->file_count, sizeof *map->files);
    for (size_t i = 0; i < map->file_count; i++)
        map->files[i].name =
            function->unit->files.items[reader_number(&reader, function->unit->files.count - 1)];
    map->expression_count = take_count(&reader);
    map->expressions = arena_allocate(map->expression_count, sizeof *map->expressions);
    for (size_t i = 0; i < map->expression_count; i++)
        take_terms(&reader, map, map->expressions[i].operands);
    size_t stored = 0;
    while (stored < map->file_count && reader.rest.size && !reader.overrun)
        read_regions(&reader, map, &map->files[stored++]);
    if (reader.overrun || !stored || !order_expressions(map))
        return false;
    if (stored < map->file_count)
        place_stray_regions(map, stored);
    if (!link_files(map))
        return false;
    expansions_give_terms(map->files, map->file_count);
    return true;
}

static uint64_t value_of(const struct function_map *map, const uint64_t *counters, uint32_t term)
{
    uint32_t number = term >> TAG_BITS;
    if (!(term & TAG_DIFFERENCE))
        return term ? counters[number] : 0;
    const uint64_t *values = map->expressions[number].values;
    return (term & TAG_MASK) == TAG_SUM ? values[0] + values[1] : values[0] - values[1];
}

void function_map_count(struct function_map *map, const uint64_t *counters)
{
    for (size_t i = 0; i < map->expression_count; i++) {
        struct expression *expression = &map->expressions[map->order[i]];
        for (int side = 0; side < 2; side++)
            expression->values[side] = value_of(map, counters, expression->operands[side]);
    }
    for (const struct mapped_file *file = map->files; file < map->files + map->file_count; file++)
        for (struct region *region = file->regions; region < file->regions + file->count; region++)
            for (int side = 0; side < 2; side++)
                region->counts[side] = (int64_t)value_of(map, counters, region->terms[side]);
}

int64_t function_map_value(const struct function_map *map, const uint64_t *counters, uint32_t term)
{
    return (int64_t)value_of(map, counters, term);
}

/* `operands` has the weights of each expression's two. */
static void add_weight(uint64_t *counters, uint64_t *operands, uint32_t term, uint64_t weight)
{
    size_t number = term >> TAG_BITS;
    if (term & TAG_DIFFERENCE) {
        operands[2 * number] += weight;
        operands[2 * number + 1] += (term & TAG_MASK) == TAG_SUM ? weight : 0 - weight;
    } else if (term) {
        counters[number] += weight;
    }
}

const int64_t *function_map_weights(const struct function_map *map, uint32_t term)
{
    uint64_t *counters = arena_allocate(map->counter_count, sizeof *counters);
    uint64_t *operands = arena_allocate(2 * map->expression_count, sizeof *operands);
    add_weight(counters, operands, term, 1);
    for (size_t i = map->expression_count; i-- > 0;)
        for (size_t side = 0, at = map->order[i]; side < 2; side++)
            add_weight(counters, operands, map->expressions[at].operands[side],
                       operands[2 * at + side]);
    return (const int64_t *)counters;
}

size_t function_map_counter(uint32_t term)
{
    return term && !(term & TAG_DIFFERENCE) ? term >> TAG_BITS : SIZE_MAX;
}

const uint32_t *function_map_operands(const struct function_map *map, uint32_t term)
{
    return term & TAG_DIFFERENCE ? map->expressions[term >> TAG_BITS].operands : NULL;
}

bool function_map_same_operation(uint32_t first, uint32_t second)
{
    return first & TAG_DIFFERENCE && (first & TAG_MASK) == (second & TAG_MASK);
}

static void mark_counter(const struct function_map *map, bool *is_used, uint32_t term)
{
    if (function_map_counter(term) < map->counter_count)
        is_used[function_map_counter(term)] = true;
}

void function_map_mark_counters(const struct function_map *map, bool *is_used)
{
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < map->expression_count; i++)
            mark_counter(map, is_used, map->expressions[i].operands[side]);
        for (const struct mapped_file *file = map->files; file < map->files + map->file_count;
             file++)
            for (size_t i = 0; i < file->count; i++)
                mark_counter(map, is_used, file->regions[i].terms[side]);
    }
}

const struct region *function_map_outermost_use(const struct function_map *map,
                                                const struct mapped_file *file)
{
    const struct region *use = NULL;
    for (; file->user; file = &map->files[file->parent])
        use = file->user;
    return use;
}
