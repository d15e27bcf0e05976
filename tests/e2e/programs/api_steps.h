/* The steps that call the runtime. */
#include <profcc/profcc.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined __clang__ && !defined WITH_GCOV
void __llvm_profile_reset_counters(void);
int __llvm_profile_write_file(void);
int __llvm_profile_dump(void);
void __llvm_profile_set_filename(const char *name);
int __llvm_profile_set_file_object(FILE *file, int merge);
const char *__llvm_profile_get_filename(void);
int __llvm_profile_is_continuous_mode_enabled(void);
uint64_t __llvm_profile_get_size_for_buffer(void);
int __llvm_profile_write_buffer(char *buffer);
int __llvm_profile_merge_from_buffer(const char *buffer, uint64_t size);

static void use_buffer(const char *path)
{
    size_t size = (size_t)__llvm_profile_get_size_for_buffer();
    char *buffer = malloc(size);
    printf("write_buffer %d\n", __llvm_profile_write_buffer(buffer));
    FILE *file = path ? fopen(path, "wb") : NULL;
    if (file) {
        fwrite(buffer, 1, size, file);
        fclose(file);
    } else {
        printf("merge %d\n", __llvm_profile_merge_from_buffer(buffer, size));
    }
    free(buffer);
}

static int compiler_api_step(char **step)
{
    if (!strcmp(*step, "reset"))
        __llvm_profile_reset_counters();
    else if (!strcmp(*step, "dump"))
        printf("dump %d %d\n", __llvm_profile_write_file(), __llvm_profile_dump());
    else if (!strcmp(*step, "llvm-name"))
        printf("%d %s\n", __llvm_profile_is_continuous_mode_enabled(),
               __llvm_profile_get_filename());
    else if (!strcmp(*step, "merge-own-buffer"))
        use_buffer(NULL);
    else if (!strcmp(*step, "buffer"))
        return use_buffer(step[1]), 2;
    else if (!strcmp(*step, "rename"))
        return __llvm_profile_set_filename(step[1]), 2;
    else if (!strcmp(*step, "file-object"))
        return printf("object %d\n", __llvm_profile_set_file_object(fopen(step[1], "a+b"), 1)), 2;
    else
        return 0;
    return 1;
}
#else
void __gcov_reset(void);
void __gcov_dump(void);

static int compiler_api_step(char **step)
{
    if (!strcmp(*step, "reset"))
        __gcov_reset();
    else if (!strcmp(*step, "dump"))
        __gcov_dump();
    else
        return 0;
    return 1;
}
#endif

/* Returns how many words it took. */
static int api_step(char **step)
{
    if (!strcmp(*step, "own-reset"))
        profcc_reset();
    else if (!strcmp(*step, "own-status"))
        printf("%d %d %s\n", profcc_is_live(), profcc_sync(),
               profcc_file_name() ? profcc_file_name() : "none");
    else
        return compiler_api_step(step);
    return 1;
}
