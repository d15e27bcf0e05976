#include "tool/model/filter.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "tool/model/foreign.h"

static bool matches_one(struct list patterns, const char *path)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        bool anchored = text_matches_any(pattern, host.absolute_patterns) ||
                        text_matches_any(pattern, ". .. ./* ../*");
        pattern = path_tidy(anchored ? file_real_path(path_absolute(pattern)) : pattern);
        const char *subject =
            text_format(anchored ? "%s/" : "/%s/", anchored ? path : short_path(path));
        if (text_matches(subject, path_join(text_format(anchored ? "%s" : "*/%s", pattern), "*")))
            return true;
    }
    return false;
}

bool filter_wants(const struct filter *filter, const char *path, bool is_system_header)
{
    const char *foreign = is_system_header ? NULL : foreign_top(path);
    bool included = !is_system_header && !foreign;
    for (size_t i = 0; i < filter->includes.count && (!i || !included); i++) {
        struct list pattern = {filter->includes.items + i, 1};
        included =
            matches_one(pattern, path) && !(foreign && matches_one(pattern, path_folder(foreign)));
    }
    return included && !matches_one(filter->excludes, path);
}

bool filter_excludes(const struct filter *filter, const char *path)
{
    return matches_one(filter->excludes, path);
}
