/* The calls of LLVM's API that deal in things of the C library: a FILE, and memory to free.
 * They are a member of their own, so that no other program comes to need that library. */
#include "runtime/llvm/api.h"

#include "os/os.h"

#ifdef _WIN32
#include "os/kernel32.h"

int _fileno(void *stream);
intptr_t _get_osfhandle(int descriptor);
char *_strdup(const char *text);
#define strdup _strdup

static void find_stream(struct pcc_text *path, void *stream)
{
    static uint16_t wide[PCC_TEXT_BYTES];
    pcc_text_cut(path, 0);
    if (GetFinalPathNameByHandleW(_get_osfhandle(_fileno(stream)), wide, PCC_TEXT_BYTES, 0))
        pcc_add_wide(path, wide);
}
#else
#include <stdio.h>
#include <string.h>

static void find_stream(struct pcc_text *path, void *stream)
{
    pcc_text_set(path, "/proc/self/fd/");
    pcc_text_add_number(path, (unsigned)fileno(stream), 10, 1);
    pcc_follow_links(path);
}
#endif

int __llvm_profile_set_file_object(void *stream, int merge)
{
    static struct pcc_text path;
    (void)merge; /* what the file holds is always kept */
    if (!stream)
        return 0;
    int saved = pcc_enter();
    find_stream(&path, stream);
    pcc_leave(saved);
    return !pcc_api_move_to_file(path.bytes);
}

const char *__llvm_profile_get_filename(void)
{
    return strdup(pcc_api_name_as_spelled());
}
