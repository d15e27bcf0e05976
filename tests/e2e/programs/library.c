/* A library or plugin. Tests rename its function with -Dlibrary_counted=NAME. */
void library_counted(void);
void in_library(long calls);

static volatile long sink;

__attribute__((noinline)) void library_counted(void)
{
    sink = 1;
}

static void (*volatile target)(void) = library_counted;

/* For ever, if `calls` is negative. */
void in_library(long calls)
{
    for (; calls != 0; calls--)
        target();
}
