#include "base/file.h"

#include "base/path.h"
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_identity file_identity(const char *path)
{
    struct file_status status = file_status(path);
    return (struct file_identity){status.device, status.inode};
}

bool file_time_is_recent(uint64_t time, unsigned seconds)
{
    return time + seconds * UINT64_C(1000000000) > file_time_now();
}

bool file_is_same(const char *left, const char *right)
{
    struct file_status one = file_status(left);
    struct file_status other = file_status(right);
    return one.kind != FILE_MISSING && other.kind != FILE_MISSING && one.device == other.device &&
           one.inode == other.inode;
}

const char *path_resolved(const char *path)
{
    return path_tidy(path_with_slashes(file_real_path(path_absolute(path))));
}

bool file_read(const char *path, size_t limit, struct bytes *content)
{
    FILE *stream = fopen(path, "rb");
    return stream && file_read_stream(stream, limit, content);
}

static bool is_larger(FILE *stream, size_t limit)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
           (uint64_t)status.st_size > limit;
}

bool file_read_stream(FILE *stream, size_t limit, struct bytes *content)
{
    if (is_larger(stream, limit)) {
        fclose(stream);
        errno = EFBIG;
        return false;
    }
    setvbuf(stream, NULL, _IONBF, 0);
    struct buffer buffer = {0};
    while (buffer.size <= limit && !feof(stream) && !ferror(stream)) {
        size_t start = buffer.size;
        buffer_add_zeros(&buffer, start / 2 + 128);
        buffer.size = start + fread(buffer.data + start, 1, buffer.size - start, stream);
    }
    bool failed = ferror(stream) != 0;
    int cause = failed ? errno : EFBIG;
    fclose(stream);
    *content = buffer_bytes(&buffer);
    errno = cause;
    return !failed && buffer.size <= limit;
}

static bool write_in_mode(const char *path, const char *mode, struct bytes content)
{
    FILE *stream = fopen(path, mode);
    if (!stream)
        return false;
    bool written = fwrite(content.data, 1, content.size, stream) == content.size;
    return fclose(stream) == 0 && written;
}

bool file_write(const char *path, struct bytes content)
{
    return write_in_mode(path, "wb", content);
}

bool file_append(const char *path, struct bytes content)
{
    return write_in_mode(path, "ab", content);
}

bool file_write_at(const char *path, size_t offset, struct bytes content)
{
    FILE *stream = offset <= LONG_MAX ? fopen(path, "r+b") : NULL;
    if (!stream)
        return false;
    bool written = fseek(stream, (long)offset, SEEK_SET) == 0 &&
                   fwrite(content.data, 1, content.size, stream) == content.size;
    return fclose(stream) == 0 && written;
}

bool file_publish(const char *path, struct bytes content)
{
    const char *aside = text_format("%s.%s.tmp", path, process_unique_name());
    if (file_write(aside, content) && file_rename(aside, path))
        return true;
    int cause = errno;
    remove(aside);
    errno = cause;
    return false;
}

bool folder_make(const char *path, bool private)
{
    if (file_status(path).kind == FILE_FOLDER)
        return true;
    const char *parent = path_folder(path);
    if (!text_equal(parent, path) && !folder_make(parent, private))
        return false;
    return folder_make_one(path, private) ||
           (errno == EEXIST && file_status(path).kind == FILE_FOLDER);
}

bool folder_is_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

bool folder_list_chosen(const char *path, bool (*chooses)(const void *context, const char *name),
                        const void *context, struct list *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    *names = (struct list){0};
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..") &&
            (!chooses || chooses(context, entry->d_name)))
            list_add(names, text_copy(entry->d_name, strlen(entry->d_name)));
    closedir(folder);
    list_sort(names);
    return true;
}

bool folder_list(const char *path, struct list *names)
{
    return folder_list_chosen(path, NULL, NULL, names);
}

void folder_remove(const char *path)
{
    struct list names = {0};
    folder_list(path, &names);
    for (int dotted = 0; dotted <= 1; dotted++) {
        for (size_t i = 0; i < names.count; i++) {
            const char *child = path_join(path, names.items[i]);
            if ((*names.items[i] == '.') == dotted && unlink(child) != 0)
                folder_remove(child);
        }
    }
    rmdir(path);
}
