/* A compiler for profcc.exe to run. It answers probes as clang 22 would, writes any other command's
 * arguments to "recorded", each followed by a NUL, and ends with the status in STATUS. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static void record(FILE *file, const wchar_t *argument)
{
    fwrite(argument, sizeof *argument, wcslen(argument) + 1, file);
    FILE *response = *argument == L'@' ? _wfopen(argument + 1, L"rb") : NULL;
    for (int byte; response && (byte = getc(response)) != EOF;)
        fwrite(&(wchar_t){(wchar_t)byte}, sizeof *argument, 1, file);
    if (response)
        fclose(response);
}

int main(void)
{
    int count;
    wchar_t **arguments = CommandLineToArgvW(GetCommandLineW(), &count);
    if (wcsstr(GetCommandLineW(), L" -dM ")) {
        fputs("Target: x86_64-w64-windows-gnu\n", stderr);
        return puts("#define __clang__ 1\n#define __clang_major__ 22\n"
                    "#define __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 1") < 0;
    }
    if (wcsstr(GetCommandLineW(), L" -emit-llvm "))
        return puts("@__llvm_profile_raw_version = constant i64 10, comdat") < 0;
    FILE *file = fopen("recorded", "wb");
    if (!file)
        return 1;
    for (int i = 1; i < count; i++)
        record(file, arguments[i]);
    fclose(file);
    const char *status = getenv("STATUS");
    return status ? (int)strtol(status, NULL, 10) : 0;
}
