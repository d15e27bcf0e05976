#include "runtime/process/module.h"

#include "format/hash.h"
#include "os/kernel32.h"
#include "os/os.h"

extern const unsigned char __ImageBase[];

/* The only function of the C library that the runtime uses, and that only if there is one.
 * Every variant of Microsoft's has it in its static part. */
int atexit(void (*function)(void));
#ifdef _MSC_VER
int pcc_no_atexit(void (*function)(void));
int pcc_no_atexit(void (*function)(void))
{
    return function != NULL;
}
#ifdef _M_IX86
#pragma comment(linker, "/alternatename:_atexit=_pcc_no_atexit")
#else
#pragma comment(linker, "/alternatename:atexit=pcc_no_atexit")
#endif
#endif

enum {
    NEW_HEADER_OFFSET = 0x3c,
    OPTIONAL_HEADER = 24,
    IMAGE_SIZE = OPTIONAL_HEADER + 56
};
enum {
    DIRECTORIES = OPTIONAL_HEADER + (sizeof(void *) == 8 ? 112 : 96),
    DEBUG_DIRECTORY = 6
};
enum {
    DEBUG_ENTRY_BYTES = 28,
    CODEVIEW = 2,
    GUID_BYTES = 16
};

struct pcc_module pcc_module;

static uint32_t image_word(uint32_t offset)
{
    uint32_t word;
    pcc_copy(&word, (const char *)pcc_module.start + offset, sizeof word);
    return word;
}

void pcc_module_find(void)
{
    pcc_module.start = (uintptr_t)__ImageBase;
    uint32_t header = image_word(NEW_HEADER_OFFSET);
    pcc_module.size = image_word(header + IMAGE_SIZE);
    uint32_t entry = image_word(header + DIRECTORIES + 8 * DEBUG_DIRECTORY);
    uint32_t end = entry + image_word(header + DIRECTORIES + 8 * DEBUG_DIRECTORY + 4);
    for (; entry + DEBUG_ENTRY_BYTES <= end; entry += DEBUG_ENTRY_BYTES) {
        if (image_word(entry + 12) == CODEVIEW && image_word(entry + 20)) {
            pcc_module.build_id =
                (const unsigned char *)pcc_module.start + image_word(entry + 20) + 4;
            pcc_module.build_id_size = GUID_BYTES;
        }
    }
}

void pcc_module_path(struct pcc_text *path)
{
    static uint16_t wide[PCC_TEXT_BYTES];
    pcc_text_cut(path, 0);
    if (GetModuleFileNameW(__ImageBase, wide, PCC_TEXT_BYTES))
        pcc_add_wide(path, wide);
}

/* The image in memory differs from run to run, where the loader has relocated it. */
static uint64_t hash_module_file(void)
{
    static struct pcc_text path;
    static struct pcc_file file;
    static char chunk[16384];
    uint64_t hash = 0;
    pcc_module_path(&path);
    if (pcc_open(&file, path.bytes, PCC_READ) != 0)
        return 0;
    for (uint64_t at = 0; at < file.size; at += sizeof chunk) {
        size_t size = file.size - at < sizeof chunk ? (size_t)(file.size - at) : sizeof chunk;
        if (pcc_read(&file, at, chunk, size))
            hash = hash_bytes(hash, chunk, size);
    }
    pcc_close(&file);
    return hash;
}

uint64_t pcc_module_fingerprint(void)
{
    /* An incremental link keeps the GUID, and raises the age that follows it. */
    return pcc_module.build_id_size ? hash_bytes(0, pcc_module.build_id, GUID_BYTES + 4)
                                    : hash_module_file();
}

void pcc_module_at_end(void (*function)(void))
{
    atexit(function); /* registered first, so run last; in a DLL, also on FreeLibrary */
}

void pcc_module_watch(void (*before_fork)(void), void (*in_child)(void))
{
    (void)before_fork;
    (void)in_child; /* there is no fork */
}

bool pcc_process_is_ending(void)
{
    unsigned char(__stdcall * process_is_ending)(void);
    void *found = GetProcAddress(GetModuleHandleA("ntdll"), "RtlDllShutdownInProgress");
    pcc_copy((void *)&process_is_ending, (void *)&found, sizeof found);
    return !found || process_is_ending();
}

bool pcc_module_is_unloading(void)
{
    return GetModuleHandleA(NULL) != __ImageBase && !pcc_process_is_ending();
}

bool pcc_module_may_lose_access(bool counts_own_imports)
{
    (void)counts_own_imports;
    return false;
}

void pcc_module_mark_folder(const char *path)
{
    (void)path;
}

bool pcc_module_is_confined(const char *path)
{
    (void)path;
    return false;
}
