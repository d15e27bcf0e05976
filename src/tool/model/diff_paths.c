#include "tool/model/diff_paths.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <string.h>

enum {
    LONGEST_PREFIX = 64,
    SAMPLED_FILES = 200
};

static const char *unresolved(struct diff_base base, const char *name)
{
    name = path_with_slashes(name);
    if (base.strips_folder && strchr(name, '/'))
        name = strchr(name, '/') + 1;
    else if (base.prefix_bytes < strlen(name))
        name += base.prefix_bytes;
    return path_join(base.folder, name + (base.prefix_bytes && *name == '/'));
}

const char *diff_path(struct diff_base base, const char *name)
{
    return path_tidy(path_with_slashes(file_real_path(unresolved(base, name))));
}

bool diff_names_link(struct diff_base base, const char *name)
{
    const char *path = unresolved(base, name);
    return !text_equal(file_real_path(path),
                       path_join(file_real_path(path_folder(path)), path_base(path)));
}

/* Files that exist decide, and then files that the report has. */
static size_t score_of(const struct coverage *coverage, const struct diff *diff,
                       struct diff_base base, size_t *reported)
{
    struct arena_mark mark = arena_mark();
    size_t found = *reported = 0;
    for (size_t i = 0; i < diff->count; i += 1 + diff->count / SAMPLED_FILES) {
        const char *path = diff->files[i].name ? diff_path(base, diff->files[i].name) : "";
        bool is_known = coverage_at(coverage, path) != NULL;
        found += is_known || file_status(path).kind != FILE_MISSING;
        *reported += is_known;
    }
    arena_release(mark);
    return found;
}

/* What all names start with. */
static size_t longest_prefix(const struct diff *diff)
{
    size_t longest = LONGEST_PREFIX;
    const char *first = NULL;
    for (size_t i = 0; i < diff->count; i++) {
        const char *name = diff->files[i].name;
        size_t shared = 0;
        if (!first)
            first = name;
        while (name && shared < longest && name[shared] && name[shared] == first[shared])
            shared++;
        if (name)
            longest = shared;
    }
    return longest < diff->prefix_bytes ? diff->prefix_bytes : longest;
}

struct diff_base diff_base_guess(const struct coverage *coverage, const struct diff *diff)
{
    const char *root = coverage->selection.root;
    const char *start = root ? root : path_tidy(path_absolute("."));
    struct diff_base best = {start, diff->prefix_bytes, false};
    size_t longest = longest_prefix(diff);
    size_t most = 0;
    size_t most_reported = 0;
    for (size_t bytes = diff->prefix_bytes; bytes <= longest + !diff->lacks_prefixes; bytes++) {
        for (const char *folder = start, *below = ""; !text_equal(folder, below);
             below = folder, folder = path_folder(folder)) {
            struct diff_base base = {folder, bytes, bytes > longest};
            size_t reported;
            size_t found = score_of(coverage, diff, base, &reported);
            if (found > most ||
                (found == most && reported > most_reported && bytes == best.prefix_bytes)) {
                best = base;
                most = found;
                most_reported = reported;
            }
        }
    }
    return best;
}
