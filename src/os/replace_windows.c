#include "os/replace.h"

#include "format/hash.h"
#include "os/windows.h"

enum {
    DELETE_ON_CLOSE = 0x04000000
};

/* An open file cannot be replaced here, so the guard is a second file that no one else can open. */
int pcc_guard(struct pcc_file *file, const char *path)
{
    static struct pcc_text guard;
    pcc_text_set(&guard, path);
    pcc_text_add(&guard, ".lock");
    for (int attempts = 0;; attempts++) {
        file->lock_handle = CreateFileW(pcc_native_path(guard.bytes), ACCESS_WRITE, 0, NULL,
                                        OPEN_ALWAYS, DELETE_ON_CLOSE, 0);
        int error = (int)GetLastError();
        if (file->lock_handle != NO_HANDLE)
            break;
        if (pcc_error_kind(error) == PCC_BUSY || !pcc_may_pass(error, attempts))
            return error;
    }
    int error = pcc_open_with(file, path, ACCESS_READ | ACCESS_WRITE, OPEN_ALWAYS);
    if (error)
        pcc_unguard(file);
    return error;
}

void pcc_unguard(struct pcc_file *file)
{
    pcc_close(file);
    CloseHandle(file->lock_handle);
}

struct pcc_history pcc_history(const struct pcc_file *file)
{
    (void)file;
    return (struct pcc_history){0, false, 0};
}

uint64_t pcc_journal_id(uint64_t hash)
{
    return hash_number(hash, pcc_process_identity());
}

void pcc_set_history(const struct pcc_file *file, struct pcc_history history)
{
    (void)file;
    (void)history;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Linux writes there */
void pcc_overwrite(const struct pcc_file *file, const struct pcc_file *source, uint64_t *progress,
                   size_t size)
{
    (void)file, (void)source, (void)progress, (void)size;
}

int pcc_write_draft(const char *path, const void *content, size_t size, struct pcc_history history,
                    const struct pcc_file *model)
{
    static struct pcc_file draft;
    (void)history;
    int error = pcc_open_with(&draft, path, ACCESS_WRITE, CREATE_ALWAYS);
    if (!error)
        error = pcc_write(&draft, 0, content, size);
    if (!error && model->size && !FlushFileBuffers(draft.handle))
        error = (int)GetLastError();
    pcc_close(&draft);
    return error;
}

int pcc_replace(struct pcc_file *file, const char *draft, const char *path)
{
    pcc_close(file);
    return pcc_rename(draft, path);
}

void pcc_list_folder(const char *folder, const char *prefix, void (*visit)(const char *name))
{
    static struct pcc_text name;
    static struct found_file found;
    pcc_text_set(&name, folder);
    pcc_text_add(&name, prefix);
    pcc_text_add_char(&name, '*');
    intptr_t search = FindFirstFileW(pcc_native_path(name.bytes), &found);
    if (search == NO_HANDLE)
        return;
    do {
        pcc_text_cut(&name, 0);
        pcc_add_wide(&name, found.name);
        visit(name.bytes);
    } while (FindNextFileW(search, &found));
    FindClose(search);
}
