/* By this text, profcc-data knows profcc's runtime in a binary, even a stripped one. The kind
 * ("llvm" or "gcov"), a space and the compiler follow it. */
#ifndef FORMAT_SIGNATURE_H
#define FORMAT_SIGNATURE_H

#define RUNTIME_SIGNATURE "profcc runtime v1 for "

#endif
