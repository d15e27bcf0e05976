#include "runtime/module.h"

#include "format/hash.h"
#include "os/os.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *owner);
void __cxa_finalize(void *owner);
extern uintptr_t *__libc_stack_end __attribute__((weak, visibility("default")));

struct loaded {
    const char *name;
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

struct pcc_module pcc_module;
static struct loaded own_image, main_image;
static struct stat first_root;
static bool loaded_late, exit_started;

static int consider_image(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    struct loaded image = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    if (!main_image.segments)
        main_image = image;
    uintptr_t start = UINTPTR_MAX;
    uintptr_t end = 0;
    for (size_t i = 0; i < image.segment_count; i++) {
        const ElfW(Phdr) *segment = &image.segments[i];
        uintptr_t address = image.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address < start)
            start = address;
        if (segment->p_type == PT_LOAD && address + segment->p_memsz > end)
            end = address + segment->p_memsz;
    }
    if ((uintptr_t)&own_image < start || (uintptr_t)&own_image >= end)
        return 0;
    own_image = image;
    pcc_module.start = start;
    pcc_module.size = end - start;
    return 1;
}

const unsigned char *pcc_elf_note(uintptr_t bias, const void *segments, size_t count,
                                  const char *owner, uint32_t type, size_t *size)
{
    for (const ElfW(Phdr) *segment = segments; count > 0; count--, segment++) {
        const unsigned char *at = (const unsigned char *)(bias + segment->p_vaddr);
        const unsigned char *end = at + (segment->p_type == PT_NOTE ? segment->p_memsz : 0);
        uint64_t unit = segment->p_align == 8 ? 8 : 4;
        while (at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const unsigned char *content = at + pcc_round_up(sizeof *note + note->n_namesz, unit);
            at = content + pcc_round_up(note->n_descsz, unit);
            if (at <= end && note->n_type == type && note->n_namesz == pcc_length(owner) + 1 &&
                pcc_same(note + 1, owner, note->n_namesz)) {
                *size = note->n_descsz;
                return content;
            }
        }
    }
    return NULL;
}

void pcc_module_find(void)
{
    dl_iterate_phdr(consider_image, NULL);
    pcc_module.build_id = pcc_elf_note(own_image.bias, own_image.segments, own_image.segment_count,
                                       "GNU", NT_GNU_BUILD_ID, &pcc_module.build_id_size);
}

static bool is_main_program(void)
{
    return own_image.segments == main_image.segments;
}

void pcc_module_path(struct pcc_text *path)
{
    if (!is_main_program()) {
        pcc_absolute(path, own_image.name);
        return;
    }
    pcc_text_set(path, "/proc/self/exe");
    pcc_follow_links(path);
    if (pcc_after(path->bytes, "/proc/") && getauxval(AT_EXECFN))
        pcc_absolute(path, (const char *)getauxval(AT_EXECFN));
}

uint64_t pcc_module_fingerprint(void)
{
    uint64_t hash = hash_bytes(0, pcc_module.build_id, pcc_module.build_id_size);
    for (size_t i = 0; i < own_image.segment_count && !pcc_module.build_id_size; i++) {
        const ElfW(Phdr) *segment = &own_image.segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
            hash = hash_bytes(hash, (void *)(own_image.bias + segment->p_vaddr), segment->p_filesz);
    }
    return hash;
}

/* Once the program has been entered, the outermost frame returns into its entry code. */
static bool program_has_started(void)
{
    enum {
        FRAME_WORDS = 64,
        ENTRY_CODE_BYTES = 64
    };
    uintptr_t entry = getauxval(AT_ENTRY);
    for (int i = 1; i <= FRAME_WORDS && &__libc_stack_end; i++)
        if (__libc_stack_end[-i] > entry && __libc_stack_end[-i] <= entry + ENTRY_CODE_BYTES)
            return true;
    return false;
}

static void notice_exit(void *unused)
{
    (void)unused;
    exit_started = true;
}

void pcc_module_watch(void (*in_child)(void))
{
    fstatat(AT_FDCWD, "/", &first_root, 0);
    pthread_atfork(NULL, NULL, in_child);
    /* exit runs handlers that were registered after the program started, then destructors. So a
     * library loaded that late, whose destructor comes first, is being unloaded. */
    loaded_late = !is_main_program() && program_has_started() &&
                  __cxa_atexit(notice_exit, NULL, &loaded_late) == 0;
}

bool pcc_module_is_unloading(void)
{
    bool unloading = loaded_late && !exit_started;
    if (unloading)
        __cxa_finalize(&loaded_late);
    return unloading;
}

static bool names_confining_call(const char *names, size_t size)
{
    static const char *const calls[] = {"setuid", "seteuid", "setreuid", "setresuid", "chroot"};
    for (size_t at = 0; at < size; at += pcc_length(names + at) + 1) {
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
            const char *rest = pcc_after(names + at, calls[i]);
            if (rest && !*rest)
                return true;
        }
    }
    return false;
}

static bool imports_confining_call(const struct loaded *image)
{
    uintptr_t names = 0;
    size_t size = 0;
    for (size_t i = 0; i < image->segment_count; i++) {
        if (image->segments[i].p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry = (const void *)(image->bias + image->segments[i].p_vaddr);
             entry->d_tag != DT_NULL; entry++) {
            names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
            size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
        }
    }
    /* Some loaders relocate the table's address in place, and some do not. */
    names += names < image->bias ? image->bias : 0;
    return names_confining_call((const char *)names, size);
}

bool pcc_module_may_lose_access(void)
{
    if (getauxval(AT_EUID) != 0)
        return false;
    return imports_confining_call(&main_image) || imports_confining_call(&own_image);
}

bool pcc_module_is_confined(void)
{
    struct stat root;
    return fstatat(AT_FDCWD, "/", &root, 0) != 0 || root.st_dev != first_root.st_dev ||
           root.st_ino != first_root.st_ino;
}
