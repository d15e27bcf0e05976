#include "parts.h"

#include <string>

int in_shared(int value)
{
    return static_cast<int>(std::to_string(value).size());
}
