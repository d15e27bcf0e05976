/* One function's part of a coverage mapping: its regions of source, each with an expression over
 * the function's counters. A macro's expansion is a file of its own, which a region refers to. */
#ifndef TOOL_READ_COVMAP_FUNCTION_MAP_H
#define TOOL_READ_COVMAP_FUNCTION_MAP_H

#include "tool/read/covmap/mapped_file.h"
#include "tool/read/covmap/mapping.h"

struct function_map {
    struct mapped_file *files;
    size_t file_count;
    uint32_t main; /* the file that has the function's body */
    struct expression *expressions;
    uint32_t *order; /* of the expressions, with operands first */
    size_t expression_count;
    size_t counter_count; /* as many as its terms need */
};

/* False if the function is damaged. The map lives in the arena. */
bool function_map_read(const struct mapped_function *function, struct function_map *map);

/* Sets the regions' counts, which may come out negative. */
void function_map_count(struct function_map *map, const uint64_t *counters);

/* A term's value under the counters that the map was last counted with. */
int64_t function_map_value(const struct function_map *map, const uint64_t *counters, uint32_t term);

/* How much a term grows with each counter. */
const int64_t *function_map_weights(const struct function_map *map, uint32_t term);

/* The counter that a term is; SIZE_MAX for any other term. */
size_t function_map_counter(uint32_t term);

/* The two operands of a sum or a difference; NULL for any other term. */
const uint32_t *function_map_operands(const struct function_map *map, uint32_t term);

/* Whether both terms are sums, or both are differences. */
bool function_map_same_operation(uint32_t first, uint32_t second);

/* The expansion that a macro's file comes from, through any other macros; NULL for no macro's. */
const struct region *function_map_outermost_use(const struct function_map *map,
                                                const struct mapped_file *file);

/* Sets the flag of each counter that a region or an expression names. */
void function_map_mark_counters(const struct function_map *map, bool *is_used);

#endif
