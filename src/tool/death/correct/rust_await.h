/* rustc takes each `await` for a way out of its function and a new way in, since a future that
 * waits may be dropped. So a poll that never returns upsets no count, unless rustc has counted the
 * polls and derives from them how often the value came. */
#ifndef TOOL_DEATH_CORRECT_RUST_AWAIT_H
#define TOOL_DEATH_CORRECT_RUST_AWAIT_H

#include "tool/death/correct/rust_cycles.h"
#include "tool/death/correct/rust_loops.h"
#include "tool/source/source_lines.h"

bool rust_await_is_within(const struct source_lines *text, uint64_t start, uint64_t end);

/* The last one that every way from `start` to the place has passed, so that only the code after it
 * matters; or 0. */
uint64_t rust_await_last_passed(const struct source_lines *text, uint64_t start, uint64_t place);

/* Whether a cycle is a round of some loop around the place. Else it leads from one `await` to the
 * next, and needs no way into it. */
bool rust_await_is_round(const struct region_graph *graph, struct rust_loops loops,
                         const struct cycle *cycle, uint64_t place);

/* Whether such cycles may not tell the way to a call, as in a loop that follows the last `await`.
 * The function reaches from `start` to `end`. */
bool rust_await_hides_way(const struct source_lines *text, uint64_t start, uint64_t end,
                          uint64_t place);

/* Sets the counter of the polls at `place` to 1, if any block depends on it. False if that cannot
 * be told. */
bool rust_await_find_excess(const struct region_graph *graph, const struct source_lines *text,
                            uint64_t place, uint64_t *counters);

#endif
