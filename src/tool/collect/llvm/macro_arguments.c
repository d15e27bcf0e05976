#include "tool/collect/llvm/macro_arguments.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

enum {
    MOST_WORDS = 20000 /* that are read for one argument */
};

struct search {
    const struct function_map *map;
    const struct source_lines *const *texts;
    int words_left;
    int64_t count;
    bool is_used, is_unknown;
    bool has_idle_part; /* the argument has regions of its own, one of which never ran */
};

/* Moves `place` past the comma or the bracket that ends an argument. */
static void skip_argument(const struct source_lines *text, uint64_t *place, uint64_t end)
{
    int depth = 0;
    for (const char *word; *(word = word_take(text, place, end));) {
        depth += (*word == '(') - (*word == ')');
        if (depth < 0 || (!depth && *word == ','))
            return;
    }
}

/* The start of the directive that holds a line, or 0. */
static uint64_t definition_around(const struct source_lines *text, uint32_t line)
{
    for (; line && source_line_kind(text, line) != LINE_CODE; line--) {
        uint64_t place = PLACE_AT(line, 1);
        if (*word_take(text, &place, PLACE_AT(line + 1, 1)) == '#' &&
            text_equal(word_take(text, &place, PLACE_AT(line + 1, 1)), "define"))
            return place;
    }
    return 0;
}

/* `place` is at the macro's name, and moves to its body. NULL if it has no such parameter.
 * `offset` is the argument's place among those of a variadic one. */
static const char *parameter_of(const struct source_lines *text, uint64_t *place, uint64_t body,
                                size_t index, size_t *offset)
{
    const char *name = NULL;
    const char *last = "";
    *offset = 0;
    size_t at = 0;
    word_take(text, place, body);
    if (character_at(text, (*place)++) != '(')
        return NULL;
    for (const char *word; *(word = word_take(text, place, body)) && *word != ')'; last = word) {
        if (*word == ',')
            at++;
        else if (*word != '.' && at == index)
            name = word;
        if (*word == '.' && *last != '.' && at <= index) {
            name = *last && *last != ',' ? last : "__VA_ARGS__";
            *offset = index - at;
        }
    }
    return name;
}

static void follow(struct search *search, size_t file, size_t index);

/* Whether the word at `place` is handed on to another macro, in which it has been followed. */
static bool follow_onwards(struct search *search, size_t file, uint64_t place, size_t offset)
{
    const struct mapped_file *macro = &search->map->files[file];
    const struct source_lines *text = search->texts[file];
    for (const struct region *use = macro->regions; use < macro->regions + macro->count; use++) {
        uint64_t end = use->kind == REGION_EXPANSION && use->start < use->end && use->end < place
                           ? bracket_after_arguments(text, use->end)
                           : 0;
        if (end <= place)
            continue;
        uint64_t at = use->end;
        size_t index = 0;
        word_take(text, &at, end);
        for (skip_argument(text, &at, end); at <= place; skip_argument(text, &at, end))
            index++;
        follow(search, use->expanded, index + offset);
        return true;
    }
    return false;
}

static void count_use(struct search *search, const struct mapped_file *macro, uint64_t start,
                      uint64_t end)
{
    const struct region *holder = NULL;
    int64_t count = 0;
    for (const struct region *region = macro->regions; region < macro->regions + macro->count;
         region++) {
        if (region->kind != REGION_CODE || region->start >= end || region->end < start)
            continue;
        if (region->start >= start && region->end <= end) {
            search->has_idle_part |= !region->counts[0];
            if (region->counts[0] > count)
                count = region->counts[0];
        } else if (region->end > start &&
                   (!holder || region->start > holder->start || region->end <= holder->end)) {
            holder = region;
        }
    }
    if (holder && !count)
        count = holder->counts[0];
    search->is_used = true;
    if (count > search->count)
        search->count = count;
}

static void follow(struct search *search, size_t file, size_t index)
{
    const struct mapped_file *macro = &search->map->files[file];
    const struct source_lines *text = search->texts[file];
    size_t offset = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < macro->count; i++)
        if (macro->regions[i].end > end && macro->regions[i].kind <= REGION_EXPANSION)
            end = macro->regions[i].end;
    uint64_t place =
        macro->count && text->known ? definition_around(text, LINE_OF(macro->regions->start)) : 0;
    const char *name =
        place ? parameter_of(text, &place, macro->regions->start, index, &offset) : NULL;
    search->is_unknown |= !name;
    end = bracket_after_arguments(text, end);
    for (const char *word, *last = ""; name && *(word = word_take(text, &place, end));
         last = word) {
        if (--search->words_left < 0) {
            search->is_unknown = true;
            return;
        }
        uint64_t start = place - text_bytes(word).size;
        if (text_equal(word, name) && !follow_onwards(search, file, start, offset) &&
            (*last != '#' || character_before(text, start - 1) == '#'))
            count_use(search, macro, start, place);
    }
}

static bool has_name(const struct source_lines *text, uint64_t place, uint64_t end)
{
    for (const char *word; *(word = word_take(text, &place, end));)
        if (*word == '_' || ((*word | ' ') >= 'a' && (*word | ' ') <= 'z'))
            return true;
    return false;
}

/* A lambda has counters of its own, and what follows a jump has no region in the parameter. */
static bool has_own_flow(const struct source_lines *text, uint64_t place, uint64_t end)
{
    bool has_brace = false;
    bool has_bracket = false;
    for (const char *word; *(word = word_take(text, &place, end));) {
        has_brace |= *word == '{' && has_bracket;
        has_bracket |= *word == ']';
        if (has_brace || text_matches_any(word, "return break continue goto throw"))
            return true;
    }
    return false;
}

static bool has_idle_code(const struct function_map *map, size_t file)
{
    const struct mapped_file *macro = &map->files[file];
    for (const struct region *region = macro->regions; region < macro->regions + macro->count;
         region++)
        if ((region->kind == REGION_CODE && !region->counts[0]) ||
            (region->kind == REGION_EXPANSION && has_idle_code(map, region->expanded)))
            return true;
    return false;
}

/* An argument that the macro drops is no code, and neither is a literal that was never passed on.
 */
static void add_arguments(struct mapped_file *found, struct search blank, size_t file,
                          const struct region *use, uint64_t end)
{
    const struct source_lines *text = blank.texts[file];
    uint64_t place = use->end;
    word_take(text, &place, end);
    for (size_t index = 0; place < end; index++) {
        struct search search = blank;
        uint64_t start = place;
        skip_argument(text, &place, end);
        if (LINE_OF(place) == LINE_OF(use->start))
            continue;
        follow(&search, use->expanded, index);
        if (search.is_unknown) {
            search.is_used = true;
            search.count = use->counts[0];
            search.has_idle_part =
                has_name(text, start, place) && has_idle_code(blank.map, use->expanded);
        }
        bool is_code =
            search.is_used && (search.count || !use->counts[0] || has_name(text, start, place));
        *ARENA_PUSH(found->regions, found->count) =
            (struct region){.kind = is_code ? REGION_REST : REGION_SKIPPED,
                            .is_argument = true,
                            .is_in_doubt = search.has_idle_part ||
                                           has_own_flow(text, start, place) || use->is_in_doubt,
                            .terms = {use->terms[0]},
                            .start = start,
                            .end = place,
                            .counts = {search.count}};
    }
}

struct mapped_file macro_arguments_find(const struct function_map *map, size_t file,
                                        const struct source_lines *const *texts)
{
    const struct mapped_file *user = &map->files[file];
    struct mapped_file found = {0};
    for (const struct region *use = user->regions; use < user->regions + user->count; use++) {
        uint64_t end = use->kind == REGION_EXPANSION && use->start < use->end
                           ? bracket_after_arguments(texts[file], use->end)
                           : 0;
        if (LINE_OF(end) > LINE_OF(use->start) && end > use->end)
            add_arguments(&found,
                          (struct search){.map = map, .texts = texts, .words_left = MOST_WORDS},
                          file, use, end);
    }
    return found;
}
