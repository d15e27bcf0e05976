#include "tool/model/versions.h"

#include "base/file.h"
#include "base/heap.h"
#include "binary/md5.h"

#include <stdlib.h>

static uintptr_t present_digest(struct source *source)
{
    struct bytes text;
    if (!source->versions.digest && file_map(source->path, &text)) {
        source->versions.digest = build_digest_of(md5_prefix(text));
        file_unmap(text);
    }
    return source->versions.digest;
}

struct source *version_for(struct source *source, struct build *build, uintptr_t digest)
{
    struct versions *versions = &source->versions;
    bool is_newer = source->modified > build->time;
    bool is_known = digest && !source->missing && present_digest(source);
    if (is_known ? digest == versions->digest : !is_newer) {
        versions->has_current = true;
        versions->has_match |= is_known;
        versions->is_touched |= is_newer;
        return source;
    }
    struct source **earlier = is_known ? &versions->other : &versions->older;
    if (!*earlier)
        *earlier =
            (struct source *)heap_copy(&(struct source){.path = source->path}, sizeof *source);
    if (!versions->earlier_build)
        versions->earlier_build = heap_text(build->path);
    build->has_outdated = true;
    return *earlier;
}

void versions_weigh(struct time_evidence *evidence, const struct source *source)
{
    if (source->is_only_system || source->missing)
        return;
    evidence->sources++;
    evidence->has_digest |= source->versions.digest != 0;
    evidence->has_current |= source->versions.has_current;
    evidence->has_touched |= source->versions.is_touched;
}

static void dissolve(struct source **earlier, struct source *heir)
{
    if (!*earlier)
        return;
    if (heir)
        source_add_all(heir, *earlier);
    source_empty(*earlier);
    free(*earlier);
    *earlier = NULL;
}

void versions_judge_times(struct source *source, const struct time_evidence *evidence)
{
    bool are_all_newer = evidence->sources > 1 && !evidence->has_digest && !evidence->has_current;
    if (!source->versions.older || !(evidence->has_touched || are_all_newer))
        return;
    dissolve(&source->versions.older, source);
    source->versions.has_current = source->versions.is_unchecked = true;
}

bool versions_resolve(struct source *source, const struct source *twin)
{
    struct versions *versions = &source->versions;
    if (!versions->other && !versions->older)
        return false;
    bool has_match = versions->has_match || (twin && twin->versions.has_match);
    bool has_current = versions->has_current || (twin && twin->versions.has_current);
    source->changed = versions->other ? !has_match : !has_current;
    dissolve(&versions->other, source->changed ? source : NULL);
    dissolve(&versions->older, source->changed ? source : NULL);
    return !source->changed;
}
