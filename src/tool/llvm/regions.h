/* llvm-cov gives a line the highest count of its regions, so one wrapped region hides the rest, and
 * its LCOV has only 32 bits of a branch's count. Its JSON has what is needed to put both right. */
#ifndef TOOL_LLVM_REGIONS_H
#define TOOL_LLVM_REGIONS_H

#include "base/json.h"
#include "tool/model/coverage.h"

enum detail {
    DETAIL_NONE,
    DETAIL_SEGMENTS, /* a line has wrapped */
    DETAIL_MACROS    /* a count is truly large; llvm-cov takes many times as long to give these */
};

/* How much of the JSON the source needs. Short of macros, this marks wrapped branches itself. */
enum detail regions_screen(struct source *source);

/* `file` is the source's entry in llvm-cov's JSON. Returns how many wrapped counts there were. */
size_t regions_correct(struct source *source, const cJSON *file);

#endif
