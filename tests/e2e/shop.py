"""A small project that is killed, for the tests of reports."""

from harness import CONTINUOUS, KILLED

PRICE = """int price(int amount)
{
    if (amount > 100)
        return amount * 8;
    if (amount < 0) {
        amount = 0;
        return amount;
    }
    return amount * 10;
}

int refund(int amount)
{
    return -amount;
}
"""
MAIN = """#include <signal.h>
#include <stdlib.h>
int price(int amount);
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        price(atoi(argv[i]));
    return raise(SIGKILL);
}
"""
ODD = "lib/a <b>&\"c\" é.c"


def build_shop(here, folder=".", price="lib/price.c"):
    sources = [here.write(f"{folder}/{price}", PRICE), here.write(f"{folder}/main.c", MAIN)]
    here.cc(CONTINUOUS, sources, "-o shop", cwd=here / folder)


def run_shop(here, folder=".", price="lib/price.c"):
    """Lines 6, 7 and 12 to 15 of price.c do not run."""
    build_shop(here, folder, price)
    here.data("run ./shop 5 7 200", status=KILLED, cwd=here / folder)
