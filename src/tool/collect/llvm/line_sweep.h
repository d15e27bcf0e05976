/* Goes through the lines of one instance of a function or a macro, and gives each the highest count
 * of the regions that its code is in. */
#ifndef TOOL_COLLECT_LLVM_LINE_SWEEP_H
#define TOOL_COLLECT_LLVM_LINE_SWEEP_H

#include "tool/read/covmap/mapped_file.h"

struct swept_line {
    uint64_t count;
    uint64_t doubt;     /* all of the count, if no region proves it; else 0 */
    uint64_t of_starts; /* the highest count of the regions that start on the line */
    bool is_code, has_start;
    bool is_unproved; /* by any counter, if some calls may be unfinished */
};

/* In the arena. */
struct line_sweep {
    const struct source_lines *text; /* NULL if it does not fit the regions */
    struct region *regions;          /* in the order of their starts */
    const struct region **open;
    size_t count, next, depth;
    uint64_t end;
    uint64_t highest;      /* of the lines so far that hold an operand */
    uint64_t last_operand; /* the end of the last stretch that held one */
};

/* `more` are further regions, which lie over those of the file. */
struct line_sweep line_sweep_start(const struct mapped_file *file, const struct source_lines *text,
                                   const struct mapped_file *more);

/* Call for each line in turn. */
struct swept_line line_sweep_next(struct line_sweep *sweep, uint32_t number);

#endif
