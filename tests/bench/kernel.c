/* A loop-heavy workload: a checksum, a match finder, a sieve and a matrix product. */
#include <stdio.h>
#include <stdlib.h>

enum {
    SIZE = 1 << 16,
    SIDE = 48
};

static unsigned char bytes[SIZE], composite[SIZE];
static unsigned left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];

static unsigned checksum(unsigned state)
{
    for (int i = 0; i < SIZE; i++) {
        state = state * 1103515245U + 12345U;
        bytes[i] = (unsigned char)(state >> 29);
        if (bytes[i] & 1)
            state ^= state >> 7;
    }
    return state;
}

static unsigned longest_matches(void)
{
    unsigned total = 0;
    for (int at = 8; at < SIZE - 32; at++) {
        int best = 0;
        for (int back = 1; back <= 8; back++) {
            int length = 0;
            while (length < 32 && bytes[at + length] == bytes[at - back + length])
                length++;
            if (length > best)
                best = length;
        }
        total += (unsigned)best;
    }
    return total;
}

static unsigned sieve(unsigned char mark)
{
    unsigned primes = 0;
    for (int i = 2; i < SIZE; i++) {
        if (composite[i] == mark)
            continue;
        primes++;
        for (int multiple = 2 * i; multiple < SIZE; multiple += i)
            composite[multiple] = mark;
    }
    return primes;
}

static unsigned multiply(unsigned seed)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            left[i][j] = right[j][i] = seed + bytes[i * SIDE + j];
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                product[i][j] += left[i][k] * right[k][j];
    return product[seed % SIDE][1];
}

int main(int argc, char **argv)
{
    unsigned state = 1;
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        state = checksum(state);
        state += longest_matches() + sieve((unsigned char)round) + multiply(state);
    }
    printf("%u\n", state);
    return 0;
}
