/* File names as text. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/text.h"

const char *path_base(const char *path);

/* "." when the path names no folder. */
const char *path_folder(const char *path);

/* Includes the dot; "" when there is none. */
const char *path_extension(const char *path);

/* `name` itself when that is absolute. */
const char *path_join(const char *folder, const char *name);

const char *path_absolute(const char *path);

/* Without ".", "..", doubled or trailing slashes, going by the text alone. */
const char *path_tidy(const char *path);

/* Turns the backslashes of a Windows path, which starts with a drive or with two of them. */
const char *path_with_slashes(const char *path);

/* The deepest folder that holds both, with its slash. `folder` is an earlier result, or NULL. */
const char *path_shared_folder(const char *folder, const char *path);

/* The way from a folder to a path, both tidy and absolute. The path itself on another drive. */
const char *path_relative(const char *folder, const char *path);

/* How many characters at their ends are the same. */
size_t path_shared_ending(const char *one, const char *other);

/* The base name in lower case, less any ".exe". */
const char *path_program_name(const char *path);

#endif
