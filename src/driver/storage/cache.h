/* The user's cache of probe results and compiled runtimes. Anything in it may vanish or be
 * damaged at any time, and is then made again. */
#ifndef DRIVER_STORAGE_CACHE_H
#define DRIVER_STORAGE_CACHE_H

#include "base/text.h"

/* A key is the hash of all that an entry depends on. */
uint64_t cache_key_text(uint64_t key, const char *text);
uint64_t cache_key_list(uint64_t key, struct list words);

/* Adds a file's identity, so that replacing the file changes the key. */
uint64_t cache_key_file(uint64_t key, const char *path);

/* The absolute path for an entry, whose folder may not exist yet. The cache is the first usable
 * of PROFCC_CACHE_DIR, the user's cache folder and a private temporary folder. The first call
 * chooses it, and must not be within an arena mark. */
const char *cache_path(uint64_t key, const char *name);

/* Entries for profcc itself. The list is empty unless it is exactly as it was stored. */
struct list cache_load_words(const char *path);
void cache_store_words(const char *path, struct list words);

/* Entries for other programs, whose checksum is in a second file. */
bool cache_holds(const char *path);
void cache_store(const char *path, struct bytes content);

/* Lets one of many processes make an entry while the others wait. Release with file_unlock. */
intptr_t cache_lock(const char *path);

/* The path of a file with this name and content. */
const char *cache_file(const char *name, const char *content);

#endif
