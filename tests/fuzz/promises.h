/* How a fuzz target says that a reader has broken its promise. */
#ifndef TESTS_FUZZ_PROMISES_H
#define TESTS_FUZZ_PROMISES_H

#include "base/text.h"

#include <stdlib.h>

static inline void require(bool promise)
{
    if (!promise)
        abort();
}

static inline void require_inside(struct bytes part, struct bytes whole)
{
    require(!part.size ||
            (part.data >= whole.data && part.data + part.size <= whole.data + whole.size));
}

#endif
