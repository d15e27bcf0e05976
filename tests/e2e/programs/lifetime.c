/* Calls counted() from each stage before and after main: 5 times per run. */
void counted(void);

static void (*volatile target)(void) = counted;

static void before_everything(void)
{
    target();
}
__attribute__((used, section(".preinit_array"))) static void (*preinit)(void) = before_everything;

__attribute__((constructor(101))) static void first_constructor(void)
{
    counted();
}

__attribute__((constructor)) static void constructor(void)
{
    counted();
}

__attribute__((destructor)) static void destructor(void)
{
    counted();
}

__attribute__((destructor(101))) static void last_destructor(void)
{
    counted();
}
