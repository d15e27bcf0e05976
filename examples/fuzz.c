/* A libFuzzer target that crashes on inputs that start with "bug". */
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 3 || data[0] != 'b')
        return 0;
    if (data[1] == 'u' && data[2] == 'g')
        abort();
    return 0;
}
