/* gcov counts some of a function's arcs and derives the rest, taking it that whatever enters a
 * block leaves it. A thread that dies inside a block breaks that rule, and an arc may come out
 * negative. This puts that right by the least change; it cannot know which line really ran. */
#ifndef FORMAT_FLOW_H
#define FORMAT_FLOW_H

#include "format/gcda.h"

/* How much scratch memory pcc_flow_repair needs for a .gcno of this size. */
size_t pcc_flow_scratch_size(size_t gcno_size);

/* Changes counters in `data`, a .gcda, until no arc that a report shows is negative. Does nothing
 * unless `gcno` is its .gcno. Returns how many functions it changed. */
size_t pcc_flow_repair(unsigned char *data, size_t data_size, const void *gcno, size_t gcno_size,
                       void *scratch);

#endif
