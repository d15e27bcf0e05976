/* loop_shapes N: runs the Nth of several loops that optimisers like to rewrite. Each runs into an
 * unmapped page, and so crashes, after ITERATIONS rounds. */
#include <stdlib.h>
#include <sys/mman.h>

enum {
    ITERATIONS = 1 << 18,
    ROW = 512,
    GUARD_BYTES = 1 << 20
};

#define SHAPE(name)                                                                                \
    __attribute__((noinline)) static long name(int *restrict to, const int *restrict from, long n)

SHAPE(fill)
{
    for (long i = 0; i < n; i++)
        to[i] = 0; /* counted */
    return *from;
}

SHAPE(copy)
{
    for (long i = 0; i < n; i++)
        to[i] = from[i]; /* counted */
    return 0;
}

SHAPE(shift)
{
    for (long i = 0; i < n; i++)
        to[i] = to[i + 1]; /* counted */
    return *from;
}

SHAPE(add)
{
    for (long i = 0; i < n; i++)
        to[i] += from[i]; /* counted */
    return 0;
}

SHAPE(store_pairs)
{
    for (long i = 0; i < n; i++) {
        to[i] = 1; /* counted */
        to[i + 1] = 2;
    }
    return *from;
}

SHAPE(recur)
{
    for (long i = 0; i < n; i++)
        to[i + 1] = to[i] + from[i]; /* counted */
    return 0;
}

SHAPE(sum)
{
    long total = 0;
    for (long i = 0; i < n; i++)
        total += from[i]; /* counted */
    return *to = (int)total;
}

SHAPE(search)
{
    long i = 0;
    while (i < n && from[i] != 7)
        i++; /* counted */
    return *to = (int)i;
}

SHAPE(measure)
{
    const char *text = (const char *)(from + ITERATIONS) - ITERATIONS;
    long length = 0;
    while (text[length])
        length++; /* counted */
    return *to = (int)(length + n);
}

SHAPE(choose)
{
    for (long i = 0; i < n; i++)
        if (from[i] > 0)
            to[i] = 5; /* counted */
    return 0;
}

SHAPE(fill_rows)
{
    for (long row = 0; row < n / ROW; row++)
        for (long column = 0; column < ROW; column++)
            to[row * ROW + column] = 0; /* counted */
    return *from;
}

static int *guarded(void)
{
    size_t size = ITERATIONS * sizeof(int);
    char *memory = mmap(NULL, size + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, size, PROT_READ | PROT_WRITE);
    for (size_t i = 0; i < size; i++)
        memory[i] = 1;
    return (int *)memory;
}

int main(int argc, char **argv)
{
    static long (*volatile shapes[])(int *, const int *, long) = {
        fill, copy, shift, add, store_pairs, recur, sum, search, measure, choose, fill_rows};
    if (argc != 2)
        return 2;
    return (int)shapes[strtol(argv[1], NULL, 10)](guarded(), guarded(), ITERATIONS + argc * 4096L);
}
