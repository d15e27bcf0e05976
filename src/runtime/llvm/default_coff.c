/* Defines PROFCC_SYMBOL where no object does. The objects' definitions are COMDATs,
 * which clash with weak and "selectany" ones. An archive member is simply never pulled in. */
#include <stdint.h>

uint64_t PROFCC_SYMBOL = 0;
