/* Runs the runtime in each new thread before the program's code. A dynamic program exports these
 * calls, which reaches its libraries too. With PROFCC_WRAPS, the linker sends the module's calls
 * here instead. With PROFCC_SANITIZED, the definition displaces a sanitizer's, and passes calls on
 * to that. */
#include "runtime/process/thread_hook.h"

#include "format/increments.h"
#include "runtime/process/module.h"
#include "runtime/process/process.h"

#include <dlfcn.h>
#include <pthread.h>

PCC_PULLED_BY(pcc_thread_start, "");

typedef int posix_creator(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument);
typedef int c11_creator(void *thread, int (*function)(void *), void *argument);

#define WEAK __attribute__((weak))
#define PUBLIC __attribute__((visibility("default")))

/* Before glibc 2.34 these are in a library that a program without threads does not link. */
#if defined __GLIBC__ && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34
#define OF_THREAD_LIBRARY WEAK PUBLIC
#else
#define OF_THREAD_LIBRARY PUBLIC
#endif

#ifdef PROFCC_WRAPS
OF_THREAD_LIBRARY posix_creator __real_pthread_create;
OF_THREAD_LIBRARY c11_creator __real_thrd_create;
#define OWN_NAME(name) __wrap_##name
#define POSIX_LINKAGE WEAK
#define C11_LINKAGE WEAK
#define NEXT_POSIX __real_pthread_create
#define NEXT_C11 __real_thrd_create
#else
#define OWN_NAME(name) name
#define C11_LINKAGE WEAK PUBLIC
#ifdef PROFCC_SANITIZED
#define POSIX_LINKAGE PUBLIC
#else
#define POSIX_LINKAGE WEAK PUBLIC
#endif

WEAK PUBLIC posix_creator __interceptor_pthread_create;

static void *look_up(void *library, const char *name)
{
    pcc_thread_hook.is_looking_up = true;
    void *found = dlsym(library, name);
    pcc_thread_hook.is_looking_up = false;
    return found;
}

static void (*find_next(void **known, const char *name))(void)
{
    void (*function)(void);
    void *found = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!found) {
        found = look_up(RTLD_NEXT, name);
        __atomic_store_n(known, found, __ATOMIC_RELAXED);
    }
    pcc_copy((void *)&function, (void *)&found, sizeof function);
    return function;
}

/* dlsym takes the loader's lock and clears dlerror, so it is best done before the program runs. */
static void *next_posix, *next_c11;

static void find_creators(void)
{
#if !defined __GLIBC__ || __GLIBC__ > 2 || __GLIBC_MINOR__ >= 34
    find_next(&next_posix, "pthread_create");
#endif
}
PCC_AT_START(1, find_creators);
#define NEXT_POSIX                                                                                 \
    (__interceptor_pthread_create ? __interceptor_pthread_create                                   \
                                  : (posix_creator *)find_next(&next_posix, "pthread_create"))
#define NEXT_C11 (c11_creator *)find_next(&next_c11, "thrd_create")
#endif

/* What a thread that has yet to start is to run. The runtime uses no heap. */
struct start {
    void (*function)(void); /* NULL while free */
    void *argument;
};

enum {
    READY_STARTS = 256
};

static struct start starts[READY_STARTS];

static void describe_hook(void);

static struct start *hand_over(void (*function)(void), void *argument)
{
    struct start *start = NULL;
#ifndef PROFCC_WRAPS
    describe_hook();
    pcc_runtime_expect_thread();
#endif
    pcc_process_prepare_thread();
    /* A plugin may be closed before a thread starts, unless that is to run the plugin's code. */
    if (pcc_module_is_plugin() && (uintptr_t)function - pcc_module.start >= pcc_module.size) {
        pcc_runtime_miss_thread();
        return NULL;
    }
    for (size_t i = 0; i < READY_STARTS && !start; i++) {
        void (*none)(void) = NULL;
        if (__atomic_compare_exchange_n(&starts[i].function, &none, function, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            start = &starts[i];
    }
    if (!start && !pcc_process_is_filtered())
        start = pcc_allocate(sizeof *start);
    if (start)
        *start = (struct start){function, argument};
    else
        pcc_process_expect_unseen_threads();
    return start;
}

static struct start take_over(struct start *start)
{
    struct start taken = *start;
    if ((uintptr_t)start - (uintptr_t)starts < sizeof starts)
        __atomic_store_n(&start->function, NULL, __ATOMIC_RELEASE);
    else
        pcc_free(start, sizeof *start);
    return taken;
}

/* These end in a jump, so the thread's stack shows nothing of them. */
static void *run_posix(void *start)
{
    struct start taken = take_over(start);
    pcc_process_start_thread();
    return ((void *(*)(void *))taken.function)(taken.argument);
}

static int run_c11(void *start)
{
    struct start taken = take_over(start);
    pcc_process_start_thread();
    return ((int (*)(void *))taken.function)(taken.argument);
}

static int create_posix(pthread_t *thread, const pthread_attr_t *attr,
                        void *(*start_routine)(void *), void *arg)
{
    posix_creator *create = NEXT_POSIX;
    struct start *start = hand_over((void (*)(void))start_routine, arg);
    int error =
        start ? create(thread, attr, run_posix, start) : create(thread, attr, start_routine, arg);
    if (error && start)
        take_over(start);
    return error;
}

static int create_c11(void *thread, int (*function)(void *), void *argument)
{
    c11_creator *create = NEXT_C11;
    struct start *start = hand_over((void (*)(void))function, argument);
    int error = start ? create(thread, run_c11, start) : create(thread, function, argument);
    if (error && start)
        take_over(start);
    return error;
}

POSIX_LINKAGE __attribute__((alias("create_posix")))
posix_creator OWN_NAME(pthread_create); /* NOLINT(readability-redundant-declaration) */
C11_LINKAGE __attribute__((alias("create_c11"))) c11_creator OWN_NAME(thrd_create);

#ifdef PROFCC_STATIC
/* A weak reference is NULL unless something else has brought the function into the link. */
#define DECLARE(name) extern WEAK PUBLIC const char linked_##name[] __asm__(#name);
#define IS_LINKED(name) linked_##name ||
UNSEEN_THREAD_CALLS(DECLARE)
extern WEAK PUBLIC const char pcc_calls_clone[];
#endif

static void describe_hook(void)
{
    struct pcc_thread_hook *hook = &pcc_thread_hook;
    posix_creator *volatile posix = OWN_NAME(pthread_create);
    c11_creator *volatile c11 = OWN_NAME(thrd_create);
    if (hook->posix || posix != create_posix || c11 != create_c11)
        return;
    hook->posix = (void (*)(void))create_posix;
    hook->c11 = (void (*)(void))create_c11;
#if defined PROFCC_STATIC
    hook->has_unseen_calls = UNSEEN_THREAD_CALLS(IS_LINKED) false;
    hook->has_clone = pcc_calls_clone != NULL;
#elif defined PROFCC_WRAPS
    hook->is_hidden = true;
#else
    hook->is_hidden = (uintptr_t)look_up(RTLD_DEFAULT, "pthread_create") != (uintptr_t)create_posix;
#endif
#ifdef PROFCC_SANITIZED
    hook->is_sanitized = true;
#endif
}
PCC_AT_START(1, describe_hook);
