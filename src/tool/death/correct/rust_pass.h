/* A straight pass, as straight_pass.h defines it, through a function of Rust. rustc's regions do
 * not nest, and its counts follow from the balance of a flow graph that the mapping does not hold.
 */
#ifndef TOOL_DEATH_CORRECT_RUST_PASS_H
#define TOOL_DEATH_CORRECT_RUST_PASS_H

#include "tool/read/covmap/function_map.h"
#include "tool/source/source_lines.h"

/* Counts the map with the counters of a pass that ends at `place`, having run the text up to
 * `end`, and sets `reached` for each region of the main file that it has entered. Returns the
 * region of the call, or NULL if no pass was found. */
const struct region *rust_pass_find(struct function_map *map, const struct source_lines *text,
                                    uint64_t place, uint64_t end, bool *reached);

#endif
