/* A server that is slow to die, because the kernel has many small pages to free. It works in a
 * second thread, and ends by _exit when its input does. With an argument, its first thread ends. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

void counted(void);

enum {
    MEMORY_BYTES = 256 << 20,
    SMALL_PAGE_BYTES = 4096
};

void counted(void)
{
}

static void *serve(void *unused)
{
    char *memory =
        mmap(unused, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, MEMORY_BYTES, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < MEMORY_BYTES; at += SMALL_PAGE_BYTES)
        memory[at] = 1;
    for (int call = 0; call < 3; call++)
        counted();
    _exit(write(STDOUT_FILENO, "ready\n", 6) != 6 || read(STDIN_FILENO, memory, 1) != 0);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    (void)argv;
    pthread_create(&thread, NULL, serve, NULL);
    if (argc > 1)
        pthread_exit(NULL);
    return pthread_join(thread, NULL);
}
