/* threads COUNT [ARGUMENT]: runs a workload on COUNT threads at once. With no argument, it starts
 * that many threads that do next to nothing, one at a time. */
#include <pthread.h>
#include <stdlib.h>

int workload(int argc, char **argv);

static void *work(void *argv)
{
    if (argv)
        workload(2, argv);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[2];
    long count = strtol(argv[1], NULL, 10);
    for (long i = 0; argc == 2 && i < count; i++)
        if (pthread_create(threads, NULL, work, NULL) || pthread_join(*threads, NULL))
            return 1;
    for (long i = 0; argc > 2 && i < count; i++)
        if (i > 1 || pthread_create(&threads[i], NULL, work, argv + 1))
            return 1;
    for (long i = 0; argc > 2 && i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
