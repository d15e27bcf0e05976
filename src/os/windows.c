#include "os/windows.h"

#include "format/hash.h"

#ifdef _MSC_VER
#pragma comment(lib, "kernel32")
#endif

enum {
    ACCESS_APPEND = 4,
    UTF8 = 65001,
    READ_WRITE_PAGES = 4,
    MAP_FOR_WRITING = 2,
    DISK_FILE = 1
};
enum {
    LOCK_AT_ONCE = 1,
    LOCK_EXCLUSIVELY = 2,
    MOVE_REPLACING = 1
};
enum {
    NO_FILE = 2,
    NO_PATH = 3,
    DENIED = 5,
    IN_USE = 32,
    LOCKED = 33,
    NOT_OFFERED = 50
};
enum {
    FILE_EXISTS = 80,
    ALREADY_EXISTS = 183,
    NO_VARIABLE = 203
};

/* Locks bar other processes from reading what they cover, so they lie far past any content. */
enum {
    FAR_OFFSET_HIGH = 0x40000000
};

struct wide_path {
    uint16_t units[PCC_TEXT_BYTES + 8];
};

static struct wide_path wide_scratch, first_path, second_path;

static int last_error(void)
{
    return (int)GetLastError();
}

static const uint16_t *to_wide(const char *text)
{
    if (!MultiByteToWideChar(UTF8, 0, text, -1, wide_scratch.units, PCC_TEXT_BYTES))
        wide_scratch.units[0] = 0;
    return wide_scratch.units;
}

void pcc_add_wide(struct pcc_text *text, const uint16_t *wide)
{
    int size = WideCharToMultiByte(UTF8, 0, wide, -1, text->bytes + text->length,
                                   (int)(PCC_TEXT_BYTES - text->length), NULL, NULL);
    pcc_text_cut(text, text->length + (size_t)(size ? size - 1 : 0));
    text->overflow |= size == 0;
}

/* The prefix \\?\ lifts the limit of 260 characters, but needs a path in its normal form. */
static const uint16_t *native_path(struct wide_path *path, const char *name)
{
    static const uint16_t prefix[] = {'\\', '\\', '?', '\\'};
    uint16_t *full = path->units + 4;
    uint32_t length = GetFullPathNameW(to_wide(name), PCC_TEXT_BYTES, full, NULL);
    if (length == 0 || length >= PCC_TEXT_BYTES)
        full[0] = full[1] = 0;
    pcc_copy(path->units, prefix, sizeof prefix);
    return full[1] == ':' ? path->units : full;
}

const uint16_t *pcc_native_path(const char *path)
{
    return native_path(&first_path, path);
}

static intptr_t open_path(const char *path, uint32_t access, uint32_t disposition)
{
    return CreateFileW(native_path(&first_path, path), access, SHARE_ALL, NULL, disposition, 0, 0);
}

enum pcc_error_kind pcc_error_kind(int error)
{
    if (error == NO_FILE || error == NO_PATH)
        return PCC_MISSING;
    if (error == FILE_EXISTS || error == ALREADY_EXISTS)
        return PCC_EXISTS;
    if (error == IN_USE)
        return PCC_BUSY;
    return error == DENIED ? PCC_DENIED : PCC_OTHER_ERROR;
}

void pcc_add_error(struct pcc_text *text, int error)
{
    enum {
        FROM_SYSTEM = 0x1000,
        NO_INSERTS = 0x200
    };
    uint16_t *words = wide_scratch.units;
    uint32_t length =
        FormatMessageW(FROM_SYSTEM | NO_INSERTS, NULL, (uint32_t)error, 0, words, 512, NULL);
    while (length && (words[length - 1] <= ' ' || words[length - 1] == '.'))
        length--;
    words[length] = 0;
    pcc_add_wide(text, words);
    pcc_text_add(text, " (error ");
    pcc_text_add_number(text, (uint32_t)error, 10, 1);
    pcc_text_add_char(text, ')');
}

int pcc_enter(void)
{
    return last_error();
}

void pcc_leave(int saved)
{
    SetLastError((uint32_t)saved);
}

void pcc_log(const struct pcc_text *line)
{
    const char *path = pcc_variable("PROFCC_LOG");
    if (path && !*path)
        return;
    intptr_t file = path ? open_path(path, ACCESS_APPEND, OPEN_ALWAYS) : NO_HANDLE;
    uint32_t done;
    WriteFile(file == NO_HANDLE ? GetStdHandle((uint32_t)-12) : file, line->bytes,
              (uint32_t)line->length, &done, NULL);
    if (file != NO_HANDLE)
        CloseHandle(file);
}

const char *pcc_variable(const char *name)
{
    static struct pcc_text value;
    SetLastError(0);
    uint32_t length = GetEnvironmentVariableW(to_wide(name), second_path.units, PCC_TEXT_BYTES);
    if ((length == 0 && last_error() == NO_VARIABLE) || length >= PCC_TEXT_BYTES)
        return NULL;
    second_path.units[length] = 0;
    pcc_text_cut(&value, 0);
    pcc_add_wide(&value, second_path.units);
    return value.bytes;
}

uint32_t pcc_process_id(void)
{
    return GetCurrentProcessId();
}

/* Only forked children ask, and whoever cannot lock a journal. */
bool pcc_process_exists(uint32_t id)
{
    (void)id;
    return true;
}

bool pcc_parent_is_visible(void)
{
    return true;
}

uint64_t pcc_process_identity(void)
{
    uint64_t created = 0;
    uint64_t unused;
    GetProcessTimes(NO_HANDLE, &created, &unused, &unused, &unused);
    return hash_number(hash_number(0, pcc_process_id()), created);
}

void pcc_add_host_name(struct pcc_text *text)
{
    enum {
        DNS_HOST_NAME = 1
    };
    uint32_t size = PCC_TEXT_BYTES;
    if (GetComputerNameExW(DNS_HOST_NAME, wide_scratch.units, &size))
        pcc_add_wide(text, wide_scratch.units);
}

void pcc_sleep(unsigned milliseconds)
{
    Sleep(milliseconds);
}

void pcc_yield(void)
{
    Sleep(0);
}

/* kernel32 has no wait for a word, so nobody needs waking. */
unsigned pcc_await_wake(uint32_t *word, uint32_t value)
{
    if (__atomic_load_n(word, __ATOMIC_RELAXED) == value)
        Sleep(1);
    return 1;
}

void pcc_wake(uint32_t *word)
{
    (void)word;
}

/* Nothing interrupts a thread here. */
void pcc_block_signals(struct pcc_signal_mask *before)
{
    (void)before;
}

void pcc_restore_signals(const struct pcc_signal_mask *before)
{
    (void)before;
}

size_t pcc_page_size(void)
{
    return 65536; /* the allocation granularity of every version of Windows */
}

void *pcc_allocate(size_t size)
{
    enum {
        RESERVE_AND_COMMIT = 0x3000
    };
    return VirtualAlloc(NULL, size, RESERVE_AND_COMMIT, READ_WRITE_PAGES);
}

void pcc_free(void *memory, size_t size)
{
    enum {
        RELEASE = 0x8000
    };
    (void)size;
    if (memory)
        VirtualFree(memory, 0, RELEASE);
}

bool pcc_is_absolute(const char *path)
{
    return pcc_is_separator(*path) || (*path && path[1] == ':');
}

int pcc_absolute(struct pcc_text *path, const char *name)
{
    pcc_text_cut(path, 0);
    uint32_t length =
        GetFullPathNameW(to_wide(*name ? name : ".\\"), PCC_TEXT_BYTES, first_path.units, NULL);
    if (length == 0 || length >= PCC_TEXT_BYTES)
        return PCC_NAME_TOO_LONG;
    pcc_add_wide(path, first_path.units);
    return path->overflow ? PCC_NAME_TOO_LONG : 0;
}

/* Making links takes a privilege on Windows, and a link to a profile is replaced like a file. */
void pcc_follow_links(struct pcc_text *path)
{
    (void)path;
}

void pcc_make_folders(const char *path)
{
    static struct pcc_text folder;
    pcc_text_cut(&folder, 0);
    for (; *path; pcc_text_add_char(&folder, *path++))
        if (pcc_is_separator(*path) && folder.length)
            CreateDirectoryW(native_path(&first_path, folder.bytes), NULL);
}

bool pcc_may_pass(int error, int attempts)
{
    enum {
        BUSY_ATTEMPTS = 1000,
        DENIED_ATTEMPTS = 100
    };
    if (attempts >= (error == IN_USE ? BUSY_ATTEMPTS : error == DENIED ? DENIED_ATTEMPTS : 0))
        return false;
    Sleep(2);
    return true;
}

static int move(const char *from, const char *to, uint32_t flags)
{
    for (int attempts = 0;; attempts++) {
        if (MoveFileExW(native_path(&first_path, from), native_path(&second_path, to), flags))
            return 0;
        int error = last_error();
        if (!pcc_may_pass(error, attempts))
            return error;
    }
}

static const char *draft_beside(const char *path)
{
    static struct pcc_text draft;
    static uint32_t drafts;
    pcc_text_set(&draft, path);
    pcc_text_cut(&draft, pcc_base_offset(path));
    pcc_text_add(&draft, ".profcc-");
    pcc_text_add_number(&draft, hash_number(pcc_process_identity(), (uintptr_t)&draft + drafts++),
                        16, 1);
    pcc_text_add(&draft, ".tmp");
    return draft.bytes;
}

/* A deleted file keeps its name while it is open, so move it out of the way first. */
int pcc_remove(const char *path)
{
    const char *aside = draft_beside(path);
    int error = move(path, aside, 0);
    if (!error)
        DeleteFileW(native_path(&first_path, aside));
    return error;
}

int pcc_rename(const char *from, const char *to)
{
    return move(from, to, MOVE_REPLACING);
}

int pcc_open_with(struct pcc_file *file, const char *path, uint32_t access, uint32_t disposition)
{
    struct file_information information;
    file->lock_error = 0;
    for (int attempts = 0; (file->handle = open_path(path, access, disposition)) == NO_HANDLE;
         attempts++) {
        int error = last_error();
        if (error != IN_USE || !pcc_may_pass(error, attempts))
            return error;
    }
    file->regular = GetFileType(file->handle) == DISK_FILE &&
                    GetFileInformationByHandle(file->handle, &information);
    if (file->regular) {
        file->size = (uint64_t)information.size_high << 32 | information.size_low;
        file->device = information.volume;
        file->inode = (uint64_t)information.index_high << 32 | information.index_low;
    }
    return 0;
}

int pcc_open(struct pcc_file *file, const char *path, enum pcc_access access)
{
    return pcc_open_with(file, path, ACCESS_READ | (access == PCC_READ ? 0 : ACCESS_WRITE),
                         OPEN_EXISTING);
}

void pcc_close(struct pcc_file *file)
{
    if (file->handle != NO_HANDLE)
        CloseHandle(file->handle);
    file->handle = NO_HANDLE;
}

bool pcc_is_at(struct pcc_file *file, const char *path)
{
    static struct pcc_file named;
    if (pcc_open_with(&named, path, 0, OPEN_EXISTING) != 0)
        return false;
    pcc_close(&named);
    if (!named.regular || named.device != file->device || named.inode != file->inode)
        return false;
    file->size = named.size;
    return true;
}

static void set_position(struct overlapped *position, uint32_t high, uint32_t low)
{
    pcc_fill(position, 0, sizeof *position);
    position->offset_high = high;
    position->offset_low = low;
}

static int transfer(bool writing, intptr_t file, uint64_t offset, char *bytes, size_t size)
{
    enum {
        LARGEST_STEP = 1 << 30,
        READ_FAULT = 30
    };
    while (size) {
        struct overlapped position;
        uint32_t step = size < LARGEST_STEP ? (uint32_t)size : LARGEST_STEP;
        set_position(&position, (uint32_t)(offset >> 32), (uint32_t)offset);
        if (!(writing ? WriteFile(file, bytes, step, &step, &position)
                      : ReadFile(file, bytes, step, &step, &position)))
            return last_error();
        if (step == 0)
            return READ_FAULT;
        bytes += step;
        offset += step;
        size -= step;
    }
    return 0;
}

bool pcc_read(const struct pcc_file *file, uint64_t offset, void *to, size_t size)
{
    return transfer(false, file->handle, offset, to, size) == 0;
}

int pcc_write(const struct pcc_file *file, uint64_t offset, const void *from, size_t size)
{
    return transfer(true, file->handle, offset, (char *)from, size);
}

int pcc_create(const char *path, const void *content, size_t size)
{
    const char *draft = draft_beside(path);
    intptr_t file = open_path(draft, ACCESS_WRITE, CREATE_NEW);
    if (file == NO_HANDLE)
        return last_error();
    int error = transfer(true, file, 0, (char *)content, size);
    CloseHandle(file);
    if (!error)
        error = move(draft, path, 0);
    if (error)
        DeleteFileW(native_path(&first_path, draft));
    return error;
}

static int lock_range(const struct pcc_file *file, uint32_t flags, unsigned first, unsigned count)
{
    struct overlapped start;
    set_position(&start, FAR_OFFSET_HIGH, first);
    return LockFileEx(file->handle, LOCK_AT_ONCE | flags, 0, count, 0, &start) ? 0 : last_error();
}

static void unlock_range(const struct pcc_file *file, unsigned first, unsigned count)
{
    struct overlapped start;
    set_position(&start, FAR_OFFSET_HIGH, first);
    UnlockFileEx(file->handle, 0, count, 0, &start);
}

bool pcc_try_lock(struct pcc_file *file, unsigned number)
{
    int error = lock_range(file, LOCK_EXCLUSIVELY, number, 1);
    file->lock_error = error == LOCKED ? 0 : error;
    return !error;
}

void pcc_unlock(const struct pcc_file *file, unsigned number)
{
    unlock_range(file, number, 1);
}

bool pcc_is_locked(const struct pcc_file *file, unsigned first, unsigned count)
{
    int error = lock_range(file, 0, first, count);
    if (!error)
        unlock_range(file, first, count);
    return error == LOCKED;
}

int pcc_map(const struct pcc_file *file, uint64_t offset, size_t size, char **address)
{
    if (*address)
        return NOT_OFFERED;
    intptr_t mapping = CreateFileMappingW(file->handle, NULL, READ_WRITE_PAGES, 0, 0, NULL);
    if (!mapping)
        return last_error();
    *address =
        MapViewOfFile(mapping, MAP_FOR_WRITING, (uint32_t)(offset >> 32), (uint32_t)offset, size);
    int error = *address ? 0 : last_error();
    CloseHandle(mapping);
    return error;
}

int pcc_mirror(char *from, size_t size, char *to)
{
    (void)from;
    (void)size;
    (void)to;
    return NOT_OFFERED;
}

char *pcc_map_again(char *from, size_t size)
{
    (void)from;
    (void)size;
    return NULL;
}

void pcc_detach(char *address, size_t size)
{
    pcc_fill(address, 0, size);
}

void pcc_unmap(char *address, size_t size)
{
    (void)size;
    UnmapViewOfFile(address);
}

int pcc_flush(char *address, size_t size, intptr_t hold)
{
    return FlushViewOfFile(address, size) && FlushFileBuffers(hold) ? 0 : last_error();
}

/* Locks end with their handle here, so it stays open. Handles are no C library's descriptors. */
intptr_t pcc_hold(struct pcc_file *file)
{
    intptr_t hold = file->handle;
    file->handle = NO_HANDLE;
    return hold;
}

void pcc_release(intptr_t hold)
{
    if (hold)
        CloseHandle(hold);
}
