#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include "base/text.h"

/* Converts UTF-16 that starts with a byte-order mark to UTF-8. NULL if it is malformed. */
const char *unicode_from_utf16(struct bytes text);

#endif
