/* A function of a unit, with its flow. */
#ifndef TOOL_COLLECT_GCOV_SOLVED_FUNCTION_H
#define TOOL_COLLECT_GCOV_SOLVED_FUNCTION_H

#include "tool/collect/gcov/terms.h"
#include "tool/death/correct/flows.h"

struct solved_function {
    const struct noted_function *noted;
    struct flow_graph graph;
    struct corrected_flow corrected;
    struct source *source;                       /* NULL if it is not wanted */
    const bool *ordinary_blocks, *proved_blocks; /* flags, or NULL */
    const bool *finished_blocks;                 /* the same */
    const bool *open_lines;                      /* as lost_arcs.h gives them; or NULL */
    const struct block_term *terms;              /* NULL unless they are wanted */
    struct noted_decisions decisions;
    int64_t calls;
    bool is_apart; /* its own lines are counted by themselves, as those of a template's instance are
                    */
    bool is_only_deleting;
};

/* What one function has on one line. The shares that gcov takes together are next to each other. */
struct share {
    struct source *source;
    const struct source_line_places *line;
    struct solved_function *function;
    bool is_apart;
};

/* gcc gives both ends of a function that a macro defines the place where the macro is used. clang
 * gives no columns, so its functions on one line can be told apart only by their names. */
static inline bool is_in_macro(const struct solved_function *function)
{
    const struct noted_function *noted = function->noted;
    return function->graph.by_clang ||
           (noted->last_line == noted->first_line && noted->last_column <= noted->first_column);
}

#endif
