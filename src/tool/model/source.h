/* What ran in one source file: the same for every compiler. Rows that differ only in their counts
 * add up. */
#ifndef TOOL_MODEL_SOURCE_H
#define TOOL_MODEL_SOURCE_H

#include "tool/model/rows.h"

/* Compilers derive some counts by subtraction. One this large is negative, and has wrapped. */
#define WRAPPED_COUNT (UINT64_C(1) << 62)

/* Outputs keep a table of each source's lines, so a reader adds no row past this one. */
#define SOURCE_LAST_LINE (1 << 24)

struct line {
    ROW_HEAD;
    bool is_uncertain; /* it may or may not have run, and its count is 0 */
    bool is_unproved;  /* no counter proves it, so its count may be that of unfinished calls */
};

enum doubt_reason {
    DOUBT_UNPLACED,    /* a call was left at a place that is not known */
    DOUBT_RACED,       /* the count is derived from counters that threads raced on */
    DOUBT_NO_COUNTERS, /* the compiler gave the code none of its own */
    DOUBT_INLINED,     /* gcc may have inlined the function before it had any */
    DOUBT_OPTIMISED,   /* or merged the arm of an `if` with other code */
    DOUBT_REASONS,
    /* For lack of counters, the first line may have run if it has no count. */
    DOUBT_TOO_LOW = DOUBT_REASONS,
    DOUBT_UNFINISHED /* it holds only if a run has ended, or still is, at an unknown place */
};

/* The counts of the lines up to `last_line` may be too high by so much. */
struct doubt {
    ROW_HEAD;
    uint32_t last_line;
    enum doubt_reason reason;
};

/* Who placed a function. gcc has the number of its major version. */
enum {
    PRODUCER_CLANG = 1,
    PRODUCER_CLANG_GCOV = 2,
    PRODUCER_TRACEFILE = 3,
    PRODUCER_LEXER = 4
};

/* Whether a function's place is that of a macro, which may define others. */
enum in_macro {
    IN_NO_MACRO,
    IN_MACRO,
    IN_MACRO_IF_DEFINED_THERE
};

struct function {
    ROW_HEAD;
    uint32_t column, end_line;
    unsigned producer;
    enum in_macro in_macro;
    bool is_unused; /* it was never compiled, so only its extent is known */
    const char *name;
    struct instance_count { /* of a template, once the source is finished */
        const char *name;
        uint64_t count;
    } *instances;
    size_t instance_count;
};

/* One way out of a fork in the code. */
struct branch {
    ROW_HEAD;
    uint32_t column;
    uint64_t fork;    /* tells apart the forks of one place. It is never equal between compilers. */
    uint32_t index;   /* among the ways of that fork */
    bool is_throw;    /* the compiler added it for exceptions */
    bool is_imported; /* from a tracefile, which has only its order on the line */
    uint32_t target, last_target; /* the lines that it leads straight to; 0 if they are not known */
};

/* Which of a condition's values gcc has seen to decide the outcome. Such counts add up. */
#define DECIDES_IF_TRUE UINT64_C(1)
#define DECIDES_IF_FALSE (UINT64_C(1) << 32)

/* Of modified condition/decision coverage, at the place of its decision. Once that has been judged,
 * its count is 1 if it has been shown to decide. */
struct condition {
    ROW_HEAD;
    uint32_t column;
    uint64_t decision; /* tells apart the decisions of one place */
    uint32_t index;
    uint32_t own_line;              /* if that is known, and else 0 */
    bool is_by_values;              /* its count starts as a sum of the two above */
    bool has_one_value, lacks_true; /* of those two, once it has been judged */
};

/* The name of a condition, and what ties it to its branches and its decision. */
struct term {
    ROW_HEAD;
    uint32_t column;
    uint64_t fork;
    uint32_t ways[2]; /* the indexes of its branches for false and for true */
    uint64_t place;   /* in the source's own text */
    const char *text;
    uint64_t decision_place, decision; /* 0 without MC/DC */
    uint32_t index;
    int next[2];     /* the conditions after false and true, or TERM_FALSE or TERM_TRUE */
    bool is_negated; /* the compiler has tested its opposite */
};

enum {
    TERM_FALSE = -1,
    TERM_TRUE = -2
};

/* One way in which a decision has been evaluated. */
struct test_vector {
    ROW_HEAD;
    uint32_t column;
    uint64_t decision;
    const char *values; /* the outcome, then each condition: T, F, or - if it was not evaluated */
};

/* A region: a stretch of code with one count, which ends before `end_column`. */
struct code_span {
    ROW_HEAD;
    uint32_t column, end_line, end_column;
    uint32_t ordinal; /* 0, or the number of a further region within the macro that is used here */
};

/* A source's own lists are on the heap, as are their texts. */
#define LIST_OF(row)                                                                               \
    {                                                                                              \
        struct row *items;                                                                         \
        size_t count, capacity;                                                                    \
    }
struct lines LIST_OF(line);
struct functions LIST_OF(function);
struct branches LIST_OF(branch);
struct conditions LIST_OF(condition);
struct terms LIST_OF(term);
struct test_vectors LIST_OF(test_vector);
struct code_spans LIST_OF(code_span);
struct doubts LIST_OF(doubt);

/* The lists that a report has figures for. */
enum measure {
    MEASURE_LINES,
    MEASURE_FUNCTIONS,
    MEASURE_BRANCHES,
    MEASURE_CONDITIONS,
    MEASURE_REGIONS,
    MEASURE_COUNT
};

#define MEASURES_OF_GCOV (1U << MEASURE_LINES | 1U << MEASURE_FUNCTIONS | 1U << MEASURE_BRANCHES)

static inline bool measure_is_of_forks(enum measure measure)
{
    return measure == MEASURE_BRANCHES || measure == MEASURE_CONDITIONS;
}

/* For versions.h. */
struct versions {
    uintptr_t digest;          /* of the present text, once that has been needed */
    struct source *other;      /* the counts of builds that have another digest */
    struct source *older;      /* and of those that have none, and are older than the file */
    const char *earlier_build; /* the path of one of those, on the heap; or NULL */
    bool has_current;          /* some build has the present text */
    bool has_match;            /* and that by its digest */
    bool is_touched;           /* although the file is newer */
    bool is_unchecked;         /* some build is only assumed to have it */
};

struct source {
    const char *path; /* absolute, and where it is now */
    struct lines lines;
    struct functions functions;
    struct branches branches;
    struct conditions conditions;
    struct terms terms; /* only if the selection wants them */
    struct test_vectors vectors;
    struct code_spans spans;
    struct doubts doubts;
    struct versions versions;
    uint64_t modified;
    uint32_t line_count; /* 0 if the text could not be read */
    const unsigned char
        *in_diff; /* a flag for each line up to `last_in_diff`; NULL without a diff */
    uint32_t last_in_diff;
    bool missing, changed;  /* since its counts' code was built */
    bool is_compiled;       /* some of its counts are from a compiler's own data */
    bool is_optimised;      /* by gcc, in a unit that has run */
    bool may_be_inlined;    /* and that before it was counted */
    unsigned measures;      /* a bit for each that its data can have */
    uint32_t threads;       /* the most that a run had which did not end cleanly; else 0 */
    bool in_flight;         /* a function has run on although its entry was not counted */
    bool is_only_system;    /* every unit so far took it for a system header */
    unsigned doubt_reasons; /* a bit for each that has made some line uncertain */
    size_t wrapped_counts;
};

/* Each takes a wrapped count as 0, and copies the row's text. */
void source_add_line(struct source *source, struct line line);
void source_add_function(struct source *source, struct function function);
void source_add_branch(struct source *source, struct branch branch);
void source_add_condition(struct source *source, struct condition condition);
void source_add_term(struct source *source, struct term term);
void source_add_vector(struct source *source, struct test_vector vector);
void source_add_span(struct source *source, struct code_span span);
void source_add_doubt(struct source *source, struct doubt doubt);

void source_add_all(struct source *source, const struct source *more);

/* These do to each list what rows.h says. */
void source_settle(struct source *source);
void source_sweep(struct source *source);

void source_empty(struct source *source);
struct rows source_rows(const struct source *source, enum measure measure);

/* What a settled source has on a line. The first is NULL if that is no line of code. */
struct line *source_line_at(const struct source *source, uint32_t line);
uint64_t source_highest_count(const struct source *source, uint32_t first, uint32_t last);
struct branches source_branches_at(const struct source *source, uint32_t line);
struct conditions source_conditions_at(const struct source *source, uint32_t line);
struct code_spans source_spans_at(const struct source *source, uint32_t line);

#endif
