/* Proves which bytes of a linked x86-64 module are the increments of format/increments.h. It trusts
 * nothing in the file. */
#ifndef BINARY_PROOF_H
#define BINARY_PROOF_H

#include "binary/object.h"
#include "format/increments.h"

/* The module's note, within its file; empty if it has none. */
struct bytes proof_find(const struct object *object);
enum proof_verdict proof_verdict(const struct object *object);

/* What the note should hold instead. With `is_declined`, the code is not looked at. */
struct bytes proof_make(const struct object *object, struct bytes note, bool is_declined);

#endif
