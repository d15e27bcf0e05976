#include "runtime/llvm/options.h"

/* The linker marks the bounds only of a section that is there. */
static void set_no_option(void)
{
}
PCC_OPTION(set_no_option);

#define BOUND(which)                                                                               \
    "__" which "_"                                                                                 \
    "pcc_options"
extern __attribute__((visibility("hidden"))) void (*const first_option[])(void) __asm__(
    BOUND("start"));
extern
    __attribute__((visibility("hidden"))) void (*const options_end[])(void) __asm__(BOUND("stop"));
__asm__(".hidden " BOUND("start") ", " BOUND("stop")); /* which gcc does not say of such a name */

void pcc_options_set(void)
{
    for (void (*const *option)(void) = first_option; option < options_end; option++)
        (*option)();
}
