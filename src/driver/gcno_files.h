/* Lists the sources in each .gcno that a compile has written, which neither compiler does. */
#ifndef DRIVER_GCNO_FILES_H
#define DRIVER_GCNO_FILES_H

#include "base/file.h"
#include "binary/source_list.h"
#include "driver/compiled_text.h"
#include "driver/plan/plan.h"

/* The files that a command may write, as they were before it. */
struct gcno_files {
    struct gcno_file {
        const char *path;
        struct file_status status;
        struct source_list *sources; /* NULL if there was no such file */
    } *items;
    size_t count;
    struct compile_start start;
};

struct gcno_files gcno_files_expect(const struct job *job, const struct command *command);

/* A report goes by the times of files where there is no list, so a failure is no error. */
void gcno_files_complete(struct gcno_files files, const struct facts *facts,
                         const struct command *command);

#endif
