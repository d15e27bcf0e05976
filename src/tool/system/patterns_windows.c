#include "tool/system/patterns.h"

const struct pattern *pattern_compile(const char *expression)
{
    fail("cannot use '%s', since the C library of Windows has no regular expressions; use markers",
         expression);
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    (void)pattern, (void)text;
    return false;
}
