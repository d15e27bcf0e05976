#include "runtime/process/module.h"

#include "format/hash.h"
#include "os/os.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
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
static bool is_plugin, loaded_late, exit_started;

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

/* A segment's alignment is no guide: mold puts notes of both alignments into one. */
static const unsigned char *find_elf_note(uintptr_t bias, const void *segments, size_t count,
                                          const char *owner, uint32_t type, size_t *size)
{
    for (const ElfW(Phdr) *segment = segments; count > 0; count--, segment++) {
        const unsigned char *at = (const unsigned char *)(bias + segment->p_vaddr);
        const unsigned char *end = at + (segment->p_type == PT_NOTE ? segment->p_memsz : 0);
        while (at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const unsigned char *content = at + pcc_round_up(sizeof *note + note->n_namesz, 4);
            at = content + pcc_round_up(note->n_descsz, 4);
            if (at <= end && note->n_type == type && note->n_namesz == pcc_length(owner) + 1 &&
                pcc_same(note + 1, owner, note->n_namesz)) {
                *size = note->n_descsz;
                return content;
            }
        }
    }
    return NULL;
}

const void *pcc_image_note(uintptr_t bias, const void *program_headers, size_t count, uint32_t type)
{
    size_t size;
    return find_elf_note(bias, program_headers, count, "profcc", type, &size);
}

const void *pcc_module_note(uint32_t type)
{
    return pcc_image_note(own_image.bias, own_image.segments, own_image.segment_count, type);
}

bool pcc_program_has_note(uint32_t type)
{
    return pcc_image_note(main_image.bias, main_image.segments, main_image.segment_count, type);
}

const void *pcc_module_segment(const void *address, uintptr_t *bias)
{
    *bias = own_image.bias;
    for (size_t i = 0; i < own_image.segment_count; i++) {
        const ElfW(Phdr) *segment = &own_image.segments[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - own_image.bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

struct search {
    uint32_t type;
    bool (*wanted)(void *variable);
    void *found;
};

static int consider_note(struct dl_phdr_info *image, size_t size, void *context)
{
    struct search *search = context;
    const unsigned char *content = find_elf_note(image->dlpi_addr, image->dlpi_phdr,
                                                 image->dlpi_phnum, "profcc", search->type, &size);
    void *variable = content ? (void *)(content + *(const int32_t *)(const void *)content) : NULL;
    search->found = variable && search->wanted(variable) ? variable : NULL;
    return search->found != NULL;
}

void *pcc_module_find_noted(uint32_t type, bool (*wanted)(void *variable))
{
    struct search search = {type, wanted, NULL};
    dl_iterate_phdr(consider_note, &search);
    return search.found;
}

void pcc_module_find(void)
{
    dl_iterate_phdr(consider_image, NULL);
    pcc_module.build_id = find_elf_note(own_image.bias, own_image.segments, own_image.segment_count,
                                        "GNU", NT_GNU_BUILD_ID, &pcc_module.build_id_size);
    is_plugin = !pcc_module_is_program() && pcc_program_has_started();
}

void pcc_module_image(struct dl_phdr_info *image)
{
    if (!own_image.segments)
        dl_iterate_phdr(consider_image, NULL);
    image->dlpi_addr = own_image.bias;
    image->dlpi_name = own_image.name;
    image->dlpi_phdr = own_image.segments;
    image->dlpi_phnum = (ElfW(Half))own_image.segment_count;
}

bool pcc_module_is_plugin(void)
{
    return is_plugin;
}

bool pcc_module_is_program(void)
{
    return own_image.segments == main_image.segments;
}

bool pcc_module_is_image(const void *program_headers)
{
    return own_image.segments == program_headers;
}

void pcc_module_path(struct pcc_text *path)
{
    if (!pcc_module_is_program()) {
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
bool pcc_program_has_started(void)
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

void pcc_module_watch(void (*before_fork)(void), void (*in_child)(void))
{
    pthread_atfork(before_fork, NULL, in_child);
    /* exit runs handlers that were registered after the program started, then destructors. So a
     * library loaded that late, whose destructor comes first, is being unloaded. */
    loaded_late = is_plugin && __cxa_atexit(notice_exit, NULL, &loaded_late) == 0;
}

bool pcc_module_is_unloading(void)
{
    bool unloading = loaded_late && !exit_started;
    if (unloading)
        __cxa_finalize(&loaded_late);
    return unloading;
}

static bool image_imports(const struct loaded *image, const char *wanted)
{
    uintptr_t names = 0;
    size_t size = 0;
    for (size_t i = 0; i < image->segment_count; i++) {
        if (image->segments[i].p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry = (const void *)(image->bias + image->segments[i].p_vaddr);
             entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_STRTAB)
                names = entry->d_un.d_ptr;
            if (entry->d_tag == DT_STRSZ)
                size = entry->d_un.d_val;
        }
    }
    /* Some loaders relocate the table's address in place, and some do not. */
    names += names < image->bias ? image->bias : 0;
    const char *table = (const char *)names;
    for (size_t at = 0; table && at < size; at += pcc_length(table + at) + 1) {
        for (const char *name = wanted; *name && table[at] != '_'; name += pcc_length(name) + 1) {
            const char *rest = pcc_after(table + at, name);
            if (rest && !*rest)
                return true;
        }
    }
    return false;
}

bool pcc_module_imports(const char *names)
{
    return image_imports(&own_image, names) ||
           (!pcc_module_is_program() && image_imports(&main_image, names));
}

bool pcc_module_may_lose_access(bool counts_own_imports)
{
    static const char calls[] = "setuid\0seteuid\0setreuid\0setresuid\0chroot\0";
    if (getauxval(AT_EUID) != 0)
        return false;
    return counts_own_imports ? pcc_module_imports(calls)
                              : !pcc_module_is_program() && image_imports(&main_image, calls);
}
