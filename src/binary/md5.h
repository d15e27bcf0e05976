/* MD5, from RFC 1321, by which LLVM's formats refer to names. */
#ifndef BINARY_MD5_H
#define BINARY_MD5_H

#include "base/text.h"

/* The digest's first eight bytes, as a little-endian number. */
uint64_t md5_prefix(struct bytes data);

#endif
