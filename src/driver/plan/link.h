/* What the links of both runtimes have in common. */
#ifndef DRIVER_PLAN_LINK_H
#define DRIVER_PLAN_LINK_H

#include "driver/plan/plan.h"

/* A runtime for the command's own compiler and target, which that compiler builds. */
struct runtime_recipe link_recipe(const struct facts *facts, const char *format,
                                  const char *archive);

/* Whether the link leaves out the C library, without which no runtime works. */
bool link_lacks_c_library(const struct facts *facts);

/* Whether it is sure to have that as a shared library. */
bool link_has_shared_c_library(const struct facts *facts);

void link_add_word(struct list *flags, const char *word);

/* Has an ELF linker send the calls that both runtimes watch to them. */
void link_watched_calls(const struct facts *facts, struct plan *plan,
                        struct runtime_recipe *recipe);

/* The runtime's archive, pulled in by `symbols`, and the libraries that it needs in turn. */
void link_runtime(const struct facts *facts, struct plan *plan, const char *archive,
                  const char *symbols);

/* Ends the name of a runtime's archive. Linkers go by the content, but CMake takes each ".a" in a
 * trial link for a library of the compiler's, and writes it into the rules of other links. */
#define RUNTIME_SUFFIX ".runtime"

/* Whether the command has a --wrap of its own for that name. The wrapper may be in a library, over
 * which even a weak one of ours would win. */
bool link_user_wraps(const struct plan *plan, const char *name);

#endif
