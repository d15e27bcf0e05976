/* What profcc puts into objects and binaries.
 *
 * By RUNTIME_SIGNATURE, profcc-data knows profcc's runtime in a binary, even a stripped one. The
 * kind
 * ("llvm" or "gcov"), a space and the compiler follow it. */
#ifndef FORMAT_SIGNATURE_H
#define FORMAT_SIGNATURE_H

#define RUNTIME_SIGNATURE "profcc runtime v1 for "

/* Variables that profcc adds to clang's objects, to say how their threads count, and their texts.
 */
#define PER_THREAD_MARK "__pcc_per_thread"
#define PER_THREAD_TEXT "profcc: each thread has its own counters"
#define FIXED_BIAS_MARK "__pcc_fixed_bias"
#define FIXED_BIAS_TEXT "profcc: the bias is found without a call"
#define ATOMIC_MARK "__pcc_atomic"
#define ATOMIC_TEXT "profcc: threads count atomically"
#define SHARED_TEXT "profcc: threads share counters, and may race"
#define EXPLICIT_TEXT "profcc: continuous mode was asked for by name"

/* The mark of objects from release afd3760, whose biases the runtime does not set. */
#define OUTDATED_MARK "pcc_llvm_per_thread"

/* The names by which clang knows the biases. */
#define PLAIN_COUNTER_BIAS "__llvm_profile_counter_bias"
#define PLAIN_BITMAP_BIAS "__llvm_profile_bitmap_bias"

/* The thread-local biases that such objects use. Code for shared libraries appends SHARED_CODE. */
#define THREAD_COUNTER_BIAS "__pcc_counter_bias"
#define THREAD_BITMAP_BIAS "__pcc_bitmap_bias"
#define SHARED_CODE "_shared"

#endif
