#include "runtime/gcov/late_writers.h"

#include "runtime/gcov/lifecycle.h"
#include "runtime/process/module.h"
#include "runtime/process/process.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *owner);
extern char __libc_single_threaded __attribute__((weak, visibility("default")));

/* A thread that has been joined takes a moment to leave the kernel's list. */
enum {
    THREAD_LOOKS = 50,
    IMAGES_WITHOUT_LIBRARIES = 3 /* the program, the loader and the kernel's */
};

/* A mapping that keeps a lock of its own. A child that inherits it keeps that lock when this
 * process lets go. A child of fork gets a journal of its own, and so is not given this one. */
static void *inherited_lock;
static bool is_unloaded, has_later_code;

static void advise(int advice)
{
    int saved = pcc_enter();
    if (inherited_lock && !pcc_process_is_filtered())
        madvise(inherited_lock, 1, advice);
    pcc_leave(saved);
}

static void hide_inherited_lock(void)
{
    advise(MADV_DONTFORK);
}

static void show_inherited_lock(void)
{
    advise(MADV_DOFORK);
}

static void forget_inherited_lock(void)
{
    inherited_lock = NULL;
}

void pcc_late_writers_start(void)
{
    pthread_atfork(hide_inherited_lock, show_inherited_lock, forget_inherited_lock);
}

static void drop_inherited_lock(void)
{
    if (inherited_lock)
        munmap(inherited_lock, 1);
    inherited_lock = NULL;
}

void pcc_gcov_watch_late_writers(const char *path)
{
    static struct pcc_file file;
    drop_inherited_lock();
    if (pcc_open(&file, path, PCC_UPDATE) != 0)
        return;
    if (pcc_try_lock(&file, LOCK_JOURNAL_INHERITED))
        inherited_lock = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE,
                              (int)(file.lock_handle < 0 ? file.handle : file.lock_handle), 0);
    if (inherited_lock == MAP_FAILED)
        inherited_lock = NULL;
    pcc_close(&file);
}

static bool has_other_threads(void)
{
    if (is_unloaded || (&__libc_single_threaded && __libc_single_threaded))
        return false;
    for (int look = 0; look < THREAD_LOOKS; look++, pcc_yield())
        if (pcc_process_thread_count() <= 1)
            return false;
    return true;
}

/* An observer corrects clang's counts of calls that exit has left unfinished. */
bool pcc_gcov_has_late_writers(const struct pcc_file *journal)
{
    drop_inherited_lock();
    return has_later_code || pcc_is_locked(journal, LOCK_JOURNAL_INHERITED, 1) ||
           has_other_threads() ||
           (pcc_units_are_clangs() && !is_unloaded && pcc_process_is_observed());
}

struct order {
    size_t count, own, loader;
};

static int notice_image(struct dl_phdr_info *image, size_t size, void *context)
{
    struct order *order = context;
    (void)size;
    order->count++;
    if (pcc_module_is_image(image->dlpi_phdr))
        order->own = order->count;
    if (image->dlpi_addr == getauxval(AT_BASE))
        order->loader = order->count;
    return 0;
}

/* glibc runs a handler that is registered during exit. But it must not be one of a module that
 * dlclose is unloading, and only what comes before the loader in its list is sure to have come with
 * the program. */
bool pcc_late_writers_defer(void (*finish)(void *unused), bool is_unloading)
{
    struct order order = {0, 0, 0};
    is_unloaded = is_unloading;
    if (is_unloading)
        return false;
    dl_iterate_phdr(notice_image, &order);
#ifdef __GLIBC__
    if ((pcc_module_is_program() || order.own < order.loader) &&
        __cxa_atexit(finish, NULL, NULL) == 0)
        return true;
#else
    (void)finish;
#endif
    has_later_code = order.count > IMAGES_WITHOUT_LIBRARIES;
    return false;
}
