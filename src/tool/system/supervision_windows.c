#include "tool/system/supervision.h"

#include "base/quote.h"
#include "base/windows_error.h"

#include <windows.h>

/* The job has the command's descendants too. Closing it leaves them running. */
struct command_end supervise(const struct supervision *supervision)
{
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    char *line = text_format("%s", quote_join(supervision->command, QUOTING_WINDOWS));
    if (!with_errno(CreateProcessA(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                                   &startup, &child)))
        return (struct command_end){status_of_failed_start(supervision->command.items[0]), 0};
    HANDLE job = CreateJobObjectA(NULL, NULL);
    AssignProcessToJobObject(job, child.hProcess);
    SetConsoleCtrlHandler(NULL, TRUE); /* Ctrl-C reaches the command too, which decides */
    ResumeThread(child.hThread);
    DWORD limit = supervision->seconds > 0 ? (DWORD)(supervision->seconds * 1000) : INFINITE;
    if (WaitForSingleObject(child.hProcess, limit) == WAIT_TIMEOUT) {
        supervision->before_kill((struct ids){0});
        TerminateJobObject(job, STATUS_TIMED_OUT);
        WaitForSingleObject(child.hProcess, INFINITE);
    }
    DWORD status = 1;
    GetExitCodeProcess(child.hProcess, &status);
    SetConsoleCtrlHandler(NULL, FALSE);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    CloseHandle(job);
    return (struct command_end){(int)status, 0};
}

void supervision_die_of(int signal)
{
    (void)signal;
}

bool supervision_is_needed(void)
{
    return true;
}
