#include "tool/llvm/regions.h"

/* Places in llvm-cov's arrays. */
enum {
    SEGMENT_LINE = 0,
    SEGMENT_COUNT = 2,
    SEGMENT_HAS_COUNT = 3,
    SEGMENT_STARTS_REGION = 4,
    SEGMENT_IS_GAP = 5,
    BRANCH_LINE = 0,
    BRANCH_TRUE = 4,
    BRANCH_FALSE = 5
};

static uint64_t number_at(const cJSON *array, int index)
{
    return json_count(cJSON_GetArrayItem(array, index));
}

static bool flag_at(const cJSON *array, int index)
{
    return cJSON_IsTrue(cJSON_GetArrayItem(array, index));
}

enum detail regions_screen(struct source *source)
{
    enum detail detail = DETAIL_NONE;
    uint64_t believable = INT32_MAX; /* for a branch; none is taken more often than its line runs */
    struct items lines = source->kinds[ITEM_LINE];
    struct items branches = source->kinds[ITEM_BRANCH];
    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i].count >= WRAPPED_COUNT)
            detail = DETAIL_SEGMENTS;
        else if (lines.items[i].count > UINT32_MAX)
            return DETAIL_MACROS;
        else if (lines.items[i].count > believable)
            believable = lines.items[i].count;
    }
    for (size_t i = 0; i < branches.count; i++)
        if (branches.items[i].count > believable)
            branches.items[i].count = WRAPPED_COUNT;
    return detail;
}

static uint64_t sound_count(const cJSON *segment)
{
    uint64_t count = number_at(segment, SEGMENT_COUNT);
    return count < WRAPPED_COUNT ? count : 0;
}

/* Both the lines and the segments are in order. */
static size_t correct_lines(struct items lines, const cJSON *segments)
{
    size_t corrected = 0;
    const cJSON *next = segments ? segments->child : NULL;
    uint64_t carried = 0; /* of the region that reaches into the line */
    for (size_t i = 0; i < lines.count; i++) {
        struct item *line = &lines.items[i];
        for (; next && number_at(next, SEGMENT_LINE) < line->line; next = next->next)
            carried = sound_count(next);
        if (line->count < WRAPPED_COUNT)
            continue;
        corrected++;
        line->count = carried;
        for (const cJSON *on = next; on && number_at(on, SEGMENT_LINE) == line->line; on = on->next)
            if (flag_at(on, SEGMENT_HAS_COUNT) && flag_at(on, SEGMENT_STARTS_REGION) &&
                !flag_at(on, SEGMENT_IS_GAP) && sound_count(on) > line->count)
                line->count = sound_count(on);
    }
    return corrected;
}

static size_t correct_branch(struct items branches, uint64_t line, uint64_t count)
{
    for (size_t i = 0; i < branches.count && count > UINT32_MAX; i++) {
        struct item *branch = &branches.items[i];
        bool wrapped = count >= WRAPPED_COUNT;
        bool fits = wrapped ? branch->count >= WRAPPED_COUNT || branch->count >> 28 == 0xf
                            : branch->count == (count & UINT32_MAX);
        if (branch->line == line && fits) {
            branch->count = wrapped ? 0 : count;
            return wrapped;
        }
    }
    return 0;
}

/* Those of a macro count for the line that uses it, which is then `line`; otherwise that is 0. */
static size_t correct_branches(struct items branches, const cJSON *owner, uint64_t line)
{
    size_t corrected = 0;
    for (const cJSON *branch = json_first(owner, "branches"); branch; branch = branch->next)
        for (int side = BRANCH_TRUE; side <= BRANCH_FALSE; side++)
            corrected += correct_branch(branches, line ? line : number_at(branch, BRANCH_LINE),
                                        number_at(branch, side));
    return corrected;
}

size_t regions_correct(struct source *source, const cJSON *file)
{
    struct items branches = source->kinds[ITEM_BRANCH];
    size_t corrected =
        correct_lines(source->kinds[ITEM_LINE], cJSON_GetObjectItem(file, "segments")) +
        correct_branches(branches, file, 0);
    for (const cJSON *macro = json_first(file, "expansions"); macro; macro = macro->next)
        corrected += correct_branches(branches, macro,
                                      number_at(cJSON_GetObjectItem(macro, "source_region"), 0));
    return corrected;
}
