// Calls the static library 3 times and the shared one 5 times, and is then killed.
#include "parts.h"

#include <csignal>

int main()
{
    for (int i = 0; i < 3; i++)
        in_static(i);
    for (int i = 0; i < 5; i++)
        in_shared(i);
    return std::raise(SIGKILL);
}
