// Calls shared_inline 3 times here and 4 times in the other file, and is then killed.
#include "shapes.h"

#ifdef _WIN32
extern "C" __declspec(dllimport) int __stdcall TerminateProcess(void *process, unsigned status);
#else
#include <csignal>
#include <cstdlib>
#endif

int main()
{
    for (int i = 0; i < 3; i++)
        shared_inline(twice(i));
    other_file(Square(), 4);
#ifdef SHAPES_FAULT
    *static_cast<volatile int *>(nullptr) = 1;
#elif defined _WIN32
    TerminateProcess(reinterpret_cast<void *>(-1), 42);
#else
    if (!std::getenv("EXIT_CLEANLY"))
        std::raise(SIGKILL);
#endif
    return 0;
}
