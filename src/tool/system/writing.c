#include "tool/system/writing.h"

#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *scratch_folder, *draft_folder;
static volatile sig_atomic_t interruption;

void scratch_remove(void)
{
    if (scratch_folder)
        folder_remove(scratch_folder);
    if (draft_folder)
        folder_remove(draft_folder);
    scratch_folder = draft_folder = NULL;
    scratch_heed_interrupt();
}

static void record_interruption(int number)
{
    interruption = number;
    signal(number, SIG_DFL);
}

void scratch_heed_interrupt(void)
{
    int number = interruption;
    interruption = 0;
    if (!number)
        return;
    scratch_remove();
    raise(number);
}

static void plan_cleaning(void)
{
    static bool planned;
    static const int signals[] = {SIGINT, SIGTERM};
    if (planned)
        return;
    planned = atexit(scratch_remove) == 0;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signal(signals[i], record_interruption) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}

const char *scratch_path(const char *name)
{
    static unsigned made;
    if (!scratch_folder) {
        const char *path = text_format("%s-%s", folder_for_temporaries(), process_unique_name());
        plan_cleaning();
        if (!folder_make_one(path, true))
            fail("cannot make %s: %s; set TMPDIR to another folder", path, strerror(errno));
        scratch_folder = heap_text(path_absolute(path));
        write_file(path_join(path, MARKER_NAME), text_bytes("scratch 1\n"));
    }
    return text_format("%s/%u-%s", scratch_folder, made++, name);
}

void scratch_adopt(const char *folder)
{
    plan_cleaning();
    draft_folder = folder;
}

/* Output that is thrown away is nobody's. */
bool is_standard_output(const char *path)
{
    return text_matches_any(path, "- /dev/stdout") ||
           (file_is_same(path, "/dev/stdout") && !file_is_same(path, "/dev/null"));
}

void write_file(const char *path, struct bytes content)
{
    scratch_heed_interrupt();
    if (!folder_make(path_folder(path), false) || !file_write(path, content))
        fail("cannot write %s: %s", path, strerror(errno));
}

void write_result(const char *path, struct bytes content)
{
    if (text_matches_any(text_lower(path), "*.profraw *.gcda *.gcno *.journal"))
        fail("%s is a name for raw data, which profcc-data will not overwrite; give another", path);
    if (is_standard_output(path))
        fwrite(content.data, 1, content.size, stdout);
    else if (file_status(path).kind == FILE_OTHER) /* a pipe or a device must not be replaced */
        write_file(path, content);
    else if (!folder_make(path_folder(path), false) || !file_publish(file_real_path(path), content))
        fail("cannot write %s: %s", path, strerror(errno));
}
