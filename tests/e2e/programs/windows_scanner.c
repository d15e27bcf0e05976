/* Linked into an x86-64 program, acts as a virus scanner: holds each file open for a moment, just
 * as the program is about to rename it. Defining an import's pointer takes the place of kernel32's.
 */
#include <windows.h>

typedef BOOL mover(const WCHAR *from, const WCHAR *to, DWORD flags);

static BOOL move_while_scanned(const WCHAR *from, const WCHAR *to, DWORD flags)
{
    static int attempts;
    mover *move = (mover *)(void *)GetProcAddress(GetModuleHandleA("kernel32"), "MoveFileExW");
    if (++attempts % 4 == 0)
        return move(from, to, flags);
    HANDLE file = CreateFileW(from, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
    BOOL moved = move(from, to, flags);
    DWORD error = GetLastError();
    CloseHandle(file);
    SetLastError(error);
    return moved;
}

mover *__imp_MoveFileExW = move_while_scanned;
