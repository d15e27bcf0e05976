#include "driver/storage/cache.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "binary/bytes.h"
#include "format/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    CACHE_FORMAT_VERSION = 1,
    ENTRY_MAX_BYTES = 16 << 20,
    CHECKSUM_BYTES = 17
};

uint64_t cache_key_text(uint64_t key, const char *text)
{
    return text ? hash_bytes(key, text, strlen(text)) : hash_number(key, UINT64_MAX);
}

uint64_t cache_key_list(uint64_t key, struct list words)
{
    for (size_t i = 0; i < words.count; i++)
        key = cache_key_text(key, words.items[i]);
    return hash_number(key, words.count);
}

uint64_t cache_key_file(uint64_t key, const char *path)
{
    struct file_status status = file_status(path);
    uint64_t facts[] = {status.device, status.inode, status.size, status.modified, status.changed};
    return hash_bytes(cache_key_text(key, path), facts, sizeof facts);
}

/* Code from here is linked into the user's programs, so no one else may be able to write to it. */
static bool is_usable(const char *folder)
{
    return folder && folder_make(folder, true) && folder_is_private(folder) &&
           folder_is_writable(folder);
}

static const char *choose_folder(void)
{
    const char *chosen = process_variable("PROFCC_CACHE_DIR");
    const char *caches = folder_for_caches();
    if (!chosen && caches)
        chosen = path_join(caches, "profcc");
    if (is_usable(chosen))
        return chosen;
    const char *temporary = folder_for_temporaries();
    if (!is_usable(temporary))
        fail("neither %s nor %s is a folder that you, and only you, can write to; "
             "set PROFCC_CACHE_DIR to one",
             chosen ? chosen : "your cache folder", temporary);
    return temporary;
}

const char *cache_path(uint64_t key, const char *name)
{
    static const char *folder;
    if (!folder)
        folder = path_absolute(choose_folder());
    return text_format("%s/v%d/%016" PRIx64 "/%s", folder, CACHE_FORMAT_VERSION, key, name);
}

/* Every link checks the whole runtime. The processor works on the four lanes side by side. */
static struct bytes checksum(struct bytes content)
{
    uint64_t lanes[4] = {0};
    uint64_t words[COUNT_OF(lanes)];
    size_t at = 0;
    for (; content.size - at >= sizeof words; at += sizeof words) {
        memcpy(words, content.data + at, sizeof words);
        for (size_t i = 0; i < COUNT_OF(lanes); i++)
            lanes[i] = hash_number(lanes[i], words[i]);
    }
    uint64_t rest = hash_bytes(content.size, content.data + at, content.size - at);
    return text_bytes(text_format("%016" PRIx64 "\n", hash_bytes(rest, lanes, sizeof lanes)));
}

static void publish(const char *path, struct bytes content)
{
    if (!folder_make(path_folder(path), true) || !file_publish(path, content))
        fail("cannot write %s: %s; set PROFCC_CACHE_DIR to another folder", path, strerror(errno));
}

/* Each word ends in a zero byte, and their checksum follows. */
struct list cache_load_words(const char *path)
{
    struct list words = {0};
    struct bytes file;
    if (!file_read(path, ENTRY_MAX_BYTES, &file) || file.size < CHECKSUM_BYTES)
        return words;
    struct bytes content = bytes_slice(file, 0, file.size - CHECKSUM_BYTES);
    if (!bytes_equal(bytes_slice(file, content.size, CHECKSUM_BYTES), checksum(content)))
        return words;
    const char *text = (const char *)content.data;
    for (size_t at = 0; at < content.size; at += strlen(text + at) + 1)
        list_add(&words, text + at);
    return words;
}

void cache_store_words(const char *path, struct list words)
{
    struct buffer file = {0};
    for (size_t i = 0; i < words.count; i++)
        buffer_add(&file, words.items[i], strlen(words.items[i]) + 1);
    buffer_add(&file, checksum(buffer_bytes(&file)).data, CHECKSUM_BYTES);
    publish(path, buffer_bytes(&file));
}

bool cache_holds(const char *path)
{
    struct bytes content;
    struct bytes sum;
    if (!file_map(path, &content))
        return false;
    bool intact = file_read(text_format("%s.sum", path), ENTRY_MAX_BYTES, &sum) &&
                  bytes_equal(sum, checksum(content));
    file_unmap(content);
    return intact;
}

void cache_store(const char *path, struct bytes content)
{
    publish(path, content);
    publish(text_format("%s.sum", path), checksum(content));
}

intptr_t cache_lock(const char *path)
{
    folder_make(path_folder(path), true);
    return file_lock(text_format("%s.lock", path));
}

const char *cache_file(const char *name, const char *content)
{
    const char *path = cache_path(cache_key_text(0, content), name);
    if (!cache_holds(path))
        cache_store(path, text_bytes(content));
    return path;
}
