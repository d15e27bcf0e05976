#include "parts.h"

int in_static(int value)
{
    return value + 1;
}
