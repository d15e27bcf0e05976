#include "shapes.h"

int other_file(const Shape &shape, int calls)
{
    int sum = 0;
    for (int i = 0; i < calls; i++)
        sum += shared_inline(twice(shape.sides()));
    return sum;
}
