#include "tool/collect/llvm/line_sweep.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/source/brackets.h"

#include <string.h>

/* A region comes before those within it, and before those of its extent that it wins over. Of
 * two of one kind, clang lists the inner one first. The number of a region is in `expanded`
 * meanwhile. */
static int compare_regions(const void *left, const void *right)
{
    const struct region *one = left;
    const struct region *other = right;
    ORDER_BY(one->start, other->start);
    ORDER_BY(other->end, one->end);
    ORDER_BY(one->kind, other->kind);
    return order_of(one->expanded, other->expanded);
}

/* After an edit, many regions start in white space. A few do anyway, after a macro. */
static bool fits(const struct mapped_file *file, const struct source_lines *text)
{
    size_t count = 0;
    size_t misfits = 0;
    for (const struct region *region = file->regions; region < file->regions + file->count;
         region++) {
        if (region->kind > REGION_EXPANSION || region->start >= region->end)
            continue;
        bool is_blank = character_at(text, region->start) <= ' ';
        bool follows_code = character_at(text, region->start - 1) > ' ';
        misfits += is_blank && !follows_code;
        count++;
    }
    return text->known && 4 * misfits <= count;
}

static bool has_region_at(const struct mapped_file *file, const struct region *near, uint64_t place)
{
    while (near > file->regions && near[-1].start >= place)
        near--;
    for (; near < file->regions + file->count && near->start <= place; near++)
        if (near->start == place && near->start < near->end && near->kind <= REGION_EXPANSION)
            return true;
    return false;
}

/* A system header's macro has no region. An empty region at its name has its count, and so has the
 * gap before a body or an operand. A gap between statements says nothing of the next. */
static void add_hidden_macro(struct line_sweep *sweep, const struct mapped_file *file,
                             const struct region *before)
{
    uint64_t end = before->end;
    if (has_region_at(file, before, end) ||
        (before->kind == REGION_GAP && strchr(";{}", character_before(sweep->text, end))))
        return;
    unsigned char first = character_at(sweep->text, end);
    if (!code_has_operand(&first, 1))
        return;
    word_take(sweep->text, &end, UINT64_MAX);
    struct region *region = &sweep->regions[sweep->count];
    *region = *before;
    region->kind = REGION_REST;
    region->expanded = (uint32_t)sweep->count++;
    region->start = before->end;
    region->end = bracket_after_arguments(sweep->text, end);
}

/* clang takes a line that holds only such a macro for an empty one. */
static bool is_wrongly_skipped(const struct source_lines *text, const struct region *region)
{
    uint64_t place = region->start;
    return region->kind == REGION_SKIPPED && COLUMN_OF(place) == 1 &&
           source_line_kind(text, LINE_OF(place)) <= LINE_CODE &&
           !text_matches_any(word_take(text, &place, region->end), "if else # ;");
}

static bool follows_expansion(const struct mapped_file *file, const struct region *region)
{
    for (const struct region *after = region;
         after > file->regions && LINE_OF(after[-1].start) == LINE_OF(region->start); after--)
        if (after[-1].kind == REGION_EXPANSION && after[-1].end == region->start)
            return true;
    return false;
}

/* Where a statement ends in a macro, clang ends it at the macro's name, and starts what follows
 * there. It also starts a region there that begins within a system header's macro. */
static void add_regions(struct line_sweep *sweep, const struct mapped_file *file, bool are_clangs)
{
    for (const struct region *given = file->regions; given < file->regions + file->count; given++) {
        if (given->kind > REGION_REST || (are_clangs && is_wrongly_skipped(sweep->text, given)))
            continue;
        struct region *region = &sweep->regions[sweep->count];
        *region = *given;
        /* Of the rests after calls, the last is the innermost, and lacks all those calls. */
        region->expanded =
            (uint32_t)(given->kind == REGION_REST ? UINT32_MAX - sweep->count : sweep->count);
        if (are_clangs && region->kind == REGION_CODE && !follows_expansion(file, given))
            region->start = start_of_name_before(sweep->text, region->start);
        else if (are_clangs && (region->kind == REGION_GAP || region->kind == REGION_CODE))
            region->start = bracket_after_arguments(sweep->text, region->start);
        if (are_clangs && region->kind != REGION_GAP && region->kind != REGION_SKIPPED)
            region->end = bracket_after_arguments(sweep->text, region->end);
        sweep->count += region->start < region->end && given->start != given->end;
        if (are_clangs && (given->kind == REGION_GAP ||
                           (given->kind == REGION_CODE && given->start == given->end)))
            add_hidden_macro(sweep, file, given);
    }
}

struct line_sweep line_sweep_start(const struct mapped_file *file, const struct source_lines *text,
                                   const struct mapped_file *more)
{
    size_t most = 2 * file->count + more->count;
    struct line_sweep sweep = {.text = fits(file, text) ? text : NULL,
                               .regions = arena_allocate(most, sizeof(struct region)),
                               .open =
                                   (const struct region **)arena_allocate(most, sizeof(void *))};
    add_regions(&sweep, file, sweep.text && text->language != LANGUAGE_RUST);
    if (sweep.text)
        add_regions(&sweep, more, false);
    array_sort(sweep.regions, sweep.count, sizeof *sweep.regions, compare_regions);
    size_t kept = 0;
    for (const struct region *region = sweep.regions; region < sweep.regions + sweep.count;
         region++) {
        if (region->end > sweep.end)
            sweep.end = region->end;
        if (!kept || region->start != sweep.regions[kept - 1].start ||
            region->end != sweep.regions[kept - 1].end)
            sweep.regions[kept++] = *region;
        else if (region->kind == REGION_EXPANSION && !sweep.regions[kept - 1].counts[0])
            sweep.regions[kept - 1] = *region;
    }
    sweep.count = kept;
    return sweep;
}

/* The highest of some regions' counts. */
struct highest {
    uint64_t count, proved;
    bool has_any;
};

static void raise_to(struct highest *highest, const struct region *region)
{
    uint64_t count = (uint64_t)region->counts[0];
    highest->has_any = true;
    if (count > highest->count)
        highest->count = count;
    if (count > highest->proved && !region->is_in_doubt)
        highest->proved = count;
}

struct tally_of_line {
    struct highest operands, frames, starts;
    bool has_argument; /* of a macro whose parameter has the count */
    bool is_void;      /* unless it has an operand that counts, it is no line */
};

/* Empty past the end of the line. */
static struct bytes code_between(const struct source_lines *text, uint64_t start, uint64_t end)
{
    const struct source_line *line = &text->items[LINE_OF(start)];
    size_t from = COLUMN_OF(start) ? COLUMN_OF(start) - 1 : 0;
    size_t to = COLUMN_OF(end) - 1 < line->text.size ? COLUMN_OF(end) - 1 : line->text.size;
    while (from < to && line->code[from] <= ' ')
        from++;
    return (struct bytes){line->code + from, from < to ? to - from : 0};
}

/* Such as a brace after a `break`, or after a call that never returned. */
static bool is_dead_end(const struct line_sweep *sweep, const struct region *region)
{
    return !region->counts[0] &&
           (region->terms[0] == TERM_ZERO ||
            (region->kind == REGION_REST && sweep->last_operand <= region->start));
}

/* rustc puts the `else` that an `if` lacks on the brace that ends its block. */
static bool is_implied_else(const struct line_sweep *sweep, const struct region *region)
{
    return sweep->text && sweep->text->language == LANGUAGE_RUST && sweep->depth > 1 &&
           region->start + 1 == region->end && sweep->open[sweep->depth - 2]->end == region->end;
}

/* The rests of the regions around it may start with it. */
static const struct region *next_handler(const struct line_sweep *sweep)
{
    size_t at = sweep->next;
    while (at + 1 < sweep->count && sweep->regions[at].kind == REGION_REST)
        at++;
    return &sweep->regions[at];
}

/* Takes a stretch of a line in which no region starts or ends. Without the text, the first stretch
 * and those that start a region are taken for code, as by llvm-cov. */
static void add_stretch(struct line_sweep *sweep, struct tally_of_line *tally, uint64_t start,
                        uint64_t end)
{
    const struct region *region = sweep->open[sweep->depth - 1];
    if (!sweep->text && COLUMN_OF(start) > 1 && region->start != start)
        return;
    struct bytes code = sweep->text ? code_between(sweep->text, start, end) : text_bytes("x");
    if (region->kind == REGION_SKIPPED || region->kind == REGION_GAP)
        tally->is_void |= sweep->text && code_has_operand(code.data, code.size);
    if (!code.size || region->kind == REGION_SKIPPED)
        return;
    if (bytes_start_with(code, "catch") && sweep->next < sweep->count &&
        text_equal(word_take(sweep->text, &start, end), "catch"))
        region = next_handler(sweep);
    if (region->kind != REGION_GAP && code_has_operand(code.data, code.size)) {
        raise_to(&tally->operands, region);
        tally->has_argument |= region->kind == REGION_REST && region->is_argument;
        sweep->last_operand = end;
    } else if (!sweep->text || !is_dead_end(sweep, region)) {
        raise_to(&tally->frames, region);
        if (is_implied_else(sweep, region))
            raise_to(&tally->frames, sweep->open[sweep->depth - 2]);
        tally->is_void |= bytes_start_with(code, "for") && bytes_hold(code, ";");
    }
}

/* A #define is code only in its own expansions. */
static bool may_be_code(const struct line_sweep *sweep, uint32_t number)
{
    enum line_kind kind = sweep->text ? source_line_kind(sweep->text, number) : LINE_CODE;
    return kind == LINE_CODE ||
           (kind == LINE_DEFINITION &&
            source_line_kind(sweep->text, LINE_OF(sweep->regions->start)) == LINE_DEFINITION);
}

/* Such an operand has a region of its own, unless it is in an argument of a system header's macro.
 */
static bool follows_logical_operator(const struct source_lines *text, uint32_t number)
{
    struct bytes code = code_between(text, PLACE_AT(number, 1), PLACE_AT(number, UINT32_MAX));
    struct bytes last =
        number > 1 ? code_between(text, PLACE_AT(number - 1, 1), PLACE_AT(number - 1, UINT32_MAX))
                   : (struct bytes){0};
    while (last.size && last.data[last.size - 1] <= ' ')
        last.size--;
    if (last.size > 2)
        last = bytes_slice(last, last.size - 3, 3);
    return bytes_start_with(code, "||") || bytes_start_with(code, "&& ") ||
           bytes_start_with(last, " ||") || bytes_start_with(last, " &&");
}

struct swept_line line_sweep_next(struct line_sweep *sweep, uint32_t number)
{
    struct tally_of_line tally = {0};
    size_t first_region = sweep->next;
    bool is_code = may_be_code(sweep, number);
    uint64_t line_end = PLACE_AT(number, UINT32_MAX);
    for (uint64_t place = PLACE_AT(number, 1), end = 0; place < line_end; place = end) {
        for (; sweep->next < sweep->count && sweep->regions[sweep->next].start <= place;
             sweep->next++) {
            sweep->open[sweep->depth++] = &sweep->regions[sweep->next];
            if (sweep->regions[sweep->next].kind <= REGION_EXPANSION)
                raise_to(&tally.starts, &sweep->regions[sweep->next]);
        }
        while (sweep->depth && sweep->open[sweep->depth - 1]->end <= place)
            sweep->depth--;
        end = line_end;
        if (sweep->next < sweep->count && sweep->regions[sweep->next].start < end)
            end = sweep->regions[sweep->next].start;
        if (sweep->depth && sweep->open[sweep->depth - 1]->end < end)
            end = sweep->open[sweep->depth - 1]->end;
        if (sweep->depth && is_code)
            add_stretch(sweep, &tally, place, end);
    }
    if (sweep->text && tally.operands.proved > sweep->highest)
        sweep->highest = tally.operands.proved;
    struct highest best = tally.operands.has_any ? tally.operands : tally.frames;
    is_code = best.has_any && (tally.operands.has_any || !tally.is_void);
    if (!is_code)
        return (struct swept_line){0};
    if (best.count && sweep->next == first_region && sweep->text && tally.operands.has_any &&
        sweep->text->language == LANGUAGE_C && !tally.has_argument &&
        follows_logical_operator(sweep->text, number))
        best.proved = 0;
    return (struct swept_line){best.count, best.proved ? 0 : best.count, tally.starts.count,
                               true,       tally.starts.has_any,         false};
}
