// threads KIND ROUNDS THREADS CALLS: in each round, that many threads of that kind call counted()
// at the same time. Then the program is killed. With -Dmain=NAME it is a library.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <thread>
#include <threads.h>
#include <vector>

static thread_local volatile long sink;
static pthread_barrier_t barrier;
static long calls;

extern "C" __attribute__((noinline)) void counted()
{
    sink = 1;
}

extern "C" __attribute__((noinline)) void work()
{
    void (*volatile target)() = counted;
    pthread_barrier_wait(&barrier);
    for (long left = calls; left > 0; left--)
        target();
    pthread_barrier_wait(&barrier);
}

static void run_round(const char *kind, int count)
{
    std::vector<pthread_t> posix(!std::strcmp(kind, "posix") ? count : 0);
    std::vector<thrd_t> c11(!std::strcmp(kind, "c11") ? count : 0);
    std::vector<std::thread> standard(!std::strcmp(kind, "std") ? count : 0);
    for (pthread_t &thread : posix)
        pthread_create(&thread, nullptr, [](void *none) { return work(), none; }, nullptr);
    for (thrd_t &thread : c11)
        thrd_create(&thread, [](void *) { return work(), 0; }, nullptr);
    for (std::thread &thread : standard)
        thread = std::thread(work);
#ifdef _OPENMP
#pragma omp parallel num_threads(count)
    work();
#endif
    for (pthread_t thread : posix)
        pthread_join(thread, nullptr);
    for (thrd_t thread : c11)
        thrd_join(thread, nullptr);
    for (std::thread &thread : standard)
        thread.join();
}

#ifdef main
extern "C"
#endif
    int
    main(int, char **argv)
{
    int count = static_cast<int>(std::strtol(argv[3], nullptr, 10));
    calls = std::strtol(argv[4], nullptr, 10);
    pthread_barrier_init(&barrier, nullptr, count);
    for (long rounds = std::strtol(argv[2], nullptr, 10); rounds > 0; rounds--)
        run_round(argv[1], count);
    return std::raise(SIGKILL);
}
