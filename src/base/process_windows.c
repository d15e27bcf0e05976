#include "base/process.h"

#include "base/file.h"
#include "base/quote.h"
#include "base/windows_error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_COMMAND = 32766,
    LONGEST_PATH = 4096
};

const struct host host = {
    .folder_separators = "/\\",
    .absolute_patterns = "/* \\* ?:*",
    .program_suffix = ".exe",
    .search_separator = ';',
    .windows_quoting = true,
};

static const char *private_file;

const char *process_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void process_set_variable(const char *name, const char *value)
{
    _putenv_s(name, value);
}

const char *process_folder(void)
{
    char folder[LONGEST_PATH] = "";
    GetCurrentDirectoryA(sizeof folder, folder);
    return text_format("%s", folder);
}

const char *process_own_path(const char *invoked)
{
    char own[LONGEST_PATH];
    return GetModuleFileNameA(NULL, own, sizeof own) ? text_format("%s", own) : invoked;
}

const char *process_unique_name(void)
{
    static unsigned calls;
    return text_format("%lxp%lxn%u", GetCurrentProcessId(), GetTickCount(), calls++);
}

/* The child is put in a job that ends with this process, so killing profcc kills the compiler. */
static HANDLE start(struct list command, HANDLE input, HANDLE output, HANDLE errors)
{
    char *line = text_format("%s", quote_join(command, QUOTING_WINDOWS));
    STARTUPINFOA startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = input,
                            .hStdOutput = output,
                            .hStdError = errors};
    PROCESS_INFORMATION child;
    if (strlen(line) > LONGEST_COMMAND) {
        errno = E2BIG;
        return NULL;
    }
    if (!with_errno(CreateProcessA(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                                   &startup, &child)))
        return NULL;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectA(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    return child.hProcess;
}

static DWORD wait_for(HANDLE child)
{
    DWORD status = 1;
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &status);
    CloseHandle(child);
    return status;
}

struct child process_start(struct list command, enum capture streams)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE reader;
    HANDLE writer;
    if (!with_errno(CreatePipe(&reader, &writer, &inherited, 0)))
        return (struct child){.error = errno};
    SetHandleInformation(reader, HANDLE_FLAG_INHERIT, 0);
    HANDLE nothing = CreateFileA("NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                 &inherited, OPEN_EXISTING, 0, NULL);
    HANDLE child =
        start(command, nothing, streams & CAPTURE_OUTPUT ? writer : GetStdHandle(STD_OUTPUT_HANDLE),
              streams & CAPTURE_ERRORS ? writer : GetStdHandle(STD_ERROR_HANDLE));
    int cause = errno;
    CloseHandle(nothing);
    CloseHandle(writer);
    if (child)
        return (struct child){.process = (intptr_t)child, .output = (intptr_t)reader};
    CloseHandle(reader);
    return (struct child){.error = cause};
}

int process_finish(struct child child, struct buffer *output)
{
    errno = child.error;
    if (child.error)
        return -1;
    char chunk[16384];
    for (DWORD size; ReadFile((HANDLE)child.output, chunk, sizeof chunk, &size, NULL);)
        buffer_add(output, chunk, size);
    CloseHandle((HANDLE)child.output);
    return (int)(wait_for((HANDLE)child.process) & INT_MAX);
}

bool process_replace_until_success(struct list command)
{
    HANDLE child = start(command, GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                         GetStdHandle(STD_ERROR_HANDLE));
    if (!child)
        return false;
    SetConsoleCtrlHandler(NULL, TRUE); /* Ctrl-C reaches the child too, which decides */
    DWORD status = wait_for(child);
    if (status != 0)
        exit((int)status);
    return true;
}

/* Windows has no exec that keeps the status, so wait and pass it on. */
void process_replace(struct list command)
{
    if (process_replace_until_success(command))
        exit(0);
}

static void remove_private_file(void)
{
    remove(private_file);
}

const char *process_private_file(struct bytes content)
{
    private_file = text_format("%s-%s.rsp", folder_for_temporaries(), process_unique_name());
    atexit(remove_private_file);
    if (!file_write(private_file, content))
        fail("cannot write %s: %s", private_file, strerror(errno));
    return private_file;
}
