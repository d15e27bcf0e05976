#include "runtime/libc.h"

#include "runtime/os.h"

#include <stdio.h>
#include <string.h>

void pcc_stream_path(struct pcc_text *path, void *stream)
{
    pcc_text_set(path, "/proc/self/fd/");
    pcc_text_add_number(path, (unsigned)fileno(stream), 10, 1);
    pcc_follow_links(path);
}

char *pcc_duplicate(const char *text)
{
    return strdup(text);
}
