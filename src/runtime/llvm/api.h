/* The calls of LLVM's runtime that programs use. docs/api.md says what each does here. */
#ifndef RUNTIME_LLVM_API_H
#define RUNTIME_LLVM_API_H

#include <stdbool.h>
#include <stdint.h>

void __llvm_profile_reset_counters(void);
int __llvm_profile_write_file(void);
int __llvm_profile_dump(void);
void __llvm_profile_set_dumped(void);
int __llvm_profile_register_write_file_atexit(void);
void __llvm_profile_set_filename(const char *pattern);
int __llvm_profile_set_file_object(void *stream, int merge);
const char *__llvm_profile_get_filename(void);
const char *__llvm_profile_get_path_prefix(void);
int __llvm_profile_is_continuous_mode_enabled(void);

uint64_t __llvm_profile_get_size_for_buffer(void);
int __llvm_profile_write_buffer(char *buffer);
int __llvm_profile_check_compatibility(const char *profile, uint64_t size);
int __llvm_profile_merge_from_buffer(const char *profile, uint64_t size);

uint64_t __llvm_profile_get_magic(void);
uint64_t __llvm_profile_get_version(void);
char *__llvm_profile_begin_counters(void);
char *__llvm_profile_end_counters(void);
char *__llvm_profile_begin_bitmap(void);
char *__llvm_profile_end_bitmap(void);
const char *__llvm_profile_begin_data(void);
const char *__llvm_profile_end_data(void);
const char *__llvm_profile_begin_names(void);
const char *__llvm_profile_end_names(void);
void *__llvm_profile_begin_vnodes(void);
void *__llvm_profile_end_vnodes(void);

/* These ask for what is already so, or tune machinery that this runtime does not have. */
void __llvm_profile_initialize(void);
void __llvm_profile_initialize_file(void);
void __llvm_profile_enable_continuous_mode(void);
void __llvm_profile_disable_continuous_mode(void);
void __llvm_profile_set_page_size(unsigned size);
void __llvm_profile_set_dir_mode(unsigned mode);
unsigned __llvm_profile_get_dir_mode(void);

/* For api_libc.c. */
bool pcc_api_move_to_file(const char *path);
const char *pcc_api_name_as_spelled(void);

#endif
