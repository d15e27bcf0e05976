#include "tool/cli/change.h"

#include "base/file.h"
#include "tool/store/work_tree.h"

#include <errno.h>
#include <string.h>

enum {
    DIFF_MAX_BYTES = 1 << 30
};

bool change_is_given(const struct arguments *arguments)
{
    return argument(arguments, OPTION_DIFF) || argument(arguments, OPTION_DIFF_BASE);
}

struct diff_base change_read(const struct arguments *arguments, struct diff *diff)
{
    const char *path = argument(arguments, OPTION_DIFF);
    const char *base = argument(arguments, OPTION_DIFF_BASE);
    const char *root = argument(arguments, OPTION_ROOT);
    struct bytes text;
    if (path && base)
        fail("give --diff or --diff-base, not both");
    if (base)
        return work_tree_diff(root ? root : ".", base, diff);
    if (!path)
        return (struct diff_base){0};
    if (!(text_equal(path, "-") ? file_read_stream(stdin, DIFF_MAX_BYTES, &text)
                                : file_read(path, DIFF_MAX_BYTES, &text)))
        fail("cannot read %s: %s", path,
             errno == EFBIG ? "a diff may have at most 1 GiB" : strerror(errno));
    const char *problem = diff_read(text, diff);
    if (problem)
        fail("%s:%s", text_equal(path, "-") ? "standard input" : path, problem);
    return (struct diff_base){0};
}
