/* The part of kernel32 that the runtime uses. Declared here, it needs no SDK to compile. */
#ifndef OS_KERNEL32_H
#define OS_KERNEL32_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type */
#define KERNEL32(type) __declspec(dllimport) type __stdcall

struct overlapped {
    uintptr_t internal[2];
    uint32_t offset_low, offset_high;
    void *event;
};

struct file_information {
    uint32_t attributes;
    uint32_t times[6];
    uint32_t volume, size_high, size_low, links, index_high, index_low;
};

struct found_file {
    uint32_t attributes_times_and_size[11];
    uint16_t name[260], short_name[14];
};

KERNEL32(void *)
AddVectoredExceptionHandler(uint32_t first, long(__stdcall *handler)(uint32_t *const *));
KERNEL32(int) CloseHandle(intptr_t handle);
KERNEL32(void) CloseThreadpoolTimer(void *timer);
KERNEL32(int) CreateDirectoryW(const uint16_t *path, void *security);
KERNEL32(intptr_t)
CreateFileMappingW(intptr_t file, void *security, uint32_t protection, uint32_t size_high,
                   uint32_t size_low, const uint16_t *name);
KERNEL32(intptr_t)
CreateFileW(const uint16_t *path, uint32_t access, uint32_t sharing, void *security,
            uint32_t disposition, uint32_t flags, intptr_t model);
KERNEL32(void *)
CreateThreadpoolTimer(void(__stdcall *callback)(void *call, void *context, void *timer),
                      void *context, void *environment);
KERNEL32(int) DeleteFileW(const uint16_t *path);
KERNEL32(int) FindClose(intptr_t search);
KERNEL32(intptr_t) FindFirstFileW(const uint16_t *pattern, struct found_file *found);
KERNEL32(int) FindNextFileW(intptr_t search, struct found_file *found);
KERNEL32(uint32_t) FlsAlloc(void(__stdcall *on_end)(void *value));
KERNEL32(int) FlsSetValue(uint32_t slot, void *value);
KERNEL32(int) FlushViewOfFile(const void *address, size_t size);
KERNEL32(int) FlushFileBuffers(intptr_t file);
KERNEL32(uint32_t)
FormatMessageW(uint32_t flags, const void *source, uint32_t code, uint32_t language, uint16_t *text,
               uint32_t size, void *arguments);
KERNEL32(int) GetComputerNameExW(int kind, uint16_t *name, uint32_t *size);
KERNEL32(uint32_t) GetCurrentProcessId(void);
KERNEL32(uint32_t) GetEnvironmentVariableW(const uint16_t *name, uint16_t *value, uint32_t size);
KERNEL32(int) GetFileInformationByHandle(intptr_t file, struct file_information *information);
KERNEL32(uint32_t) GetFileType(intptr_t file);
KERNEL32(uint32_t)
GetFinalPathNameByHandleW(intptr_t file, uint16_t *path, uint32_t size, uint32_t flags);
KERNEL32(uint32_t)
GetFullPathNameW(const uint16_t *name, uint32_t size, uint16_t *path, uint16_t **base);
KERNEL32(uint32_t) GetLastError(void);
KERNEL32(uint32_t) GetModuleFileNameW(const void *module, uint16_t *path, uint32_t size);
KERNEL32(void *) GetModuleHandleA(const char *name);
KERNEL32(void *) GetProcAddress(void *module, const char *name);
KERNEL32(int)
GetProcessTimes(intptr_t process, uint64_t *created, uint64_t *ended, uint64_t *kernel,
                uint64_t *user);
KERNEL32(intptr_t) GetStdHandle(uint32_t which);
KERNEL32(int)
LockFileEx(intptr_t file, uint32_t flags, uint32_t reserved, uint32_t size_low, uint32_t size_high,
           struct overlapped *start);
KERNEL32(void *)
MapViewOfFile(intptr_t mapping, uint32_t access, uint32_t offset_high, uint32_t offset_low,
              size_t size);
KERNEL32(int) MoveFileExW(const uint16_t *from, const uint16_t *to, uint32_t flags);
KERNEL32(int)
MultiByteToWideChar(unsigned page, uint32_t flags, const char *text, int length, uint16_t *wide,
                    int size);
KERNEL32(int)
ReadFile(intptr_t file, void *to, uint32_t size, uint32_t *done, struct overlapped *start);
KERNEL32(uint32_t) RemoveVectoredExceptionHandler(void *handler);
KERNEL32(void) SetLastError(uint32_t code);
KERNEL32(void) SetThreadpoolTimer(void *timer, const int64_t *due, uint32_t period, uint32_t slack);
KERNEL32(void) Sleep(uint32_t milliseconds);
KERNEL32(int)
UnlockFileEx(intptr_t file, uint32_t reserved, uint32_t size_low, uint32_t size_high,
             struct overlapped *start);
KERNEL32(int) UnmapViewOfFile(const void *address);
KERNEL32(void *) VirtualAlloc(void *address, size_t size, uint32_t kind, uint32_t protection);
KERNEL32(int) VirtualFree(void *address, size_t size, uint32_t kind);
KERNEL32(void) WaitForThreadpoolTimerCallbacks(void *timer, int cancel_waiting);
KERNEL32(int)
WideCharToMultiByte(unsigned page, uint32_t flags, const uint16_t *wide, int length, char *text,
                    int size, const char *fallback, int *used_fallback);
KERNEL32(int)
WriteFile(intptr_t file, const void *from, uint32_t size, uint32_t *done, struct overlapped *start);

struct pcc_text;

/* Appends UTF-16 to UTF-8. Defined in windows.c. */
void pcc_add_wide(struct pcc_text *text, const uint16_t *wide);

#endif
