/* Target triples: reading one as people spell it, and finding its row. */
#ifndef DRIVER_TARGET_TRIPLE_H
#define DRIVER_TARGET_TRIPLE_H

#include "driver/target/table.h"

enum {
    TRIPLE_MAX_LENGTH = 200
};

struct triple {
    const char *parts[PART_COUNT]; /* NULL where the text has none */
    const char *normal;            /* as clang would print it */
};

/* False if the text names neither a known architecture nor a known system. */
bool triple_parse(const struct table *table, const char *text, struct triple *triple);

/* The first row that matches and speaks of the family. The built-in table always has one. */
const struct row *triple_find_row(const struct table *table, const struct triple *triple,
                                  enum family family);

#endif
