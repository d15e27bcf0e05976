#include "tool/store/llvm/merge.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "format/profraw.h"
#include "tool/store/llvm/indexing.h"
#include "tool/store/llvm/programs.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void require_one_kind(struct modules modules)
{
    for (size_t i = 1; i < modules.count; i++) {
        const struct module *first = &modules.items[0];
        if ((first->sample.version ^ modules.items[i].sample.version) & PROFRAW_PGO)
            fail("%s and %s cannot be merged: one is from -fprofile-generate and the other from "
                 "-fprofile-instr-generate; name the files of one kind",
                 first->pieces[0].path, modules.items[i].pieces[0].path);
    }
}

static int compare_origins(const void *left, const void *right)
{
    return strcmp(((const struct input *)left)->origin, ((const struct input *)right)->origin);
}

/* Each llvm-profdata reads one raw format, but the indexed profiles of all before it. */
static const char *index_profiles(struct inventory *data, struct modules modules)
{
    const char *profdata = NULL;
    struct list parts = {0};
    for (int format = PROFRAW_OLDEST; format <= PROFRAW_NEWEST; format++) {
        struct inputs inputs = {0};
        int major = 0;
        for (struct module *module = modules.items; module < modules.items + modules.count;
             module++) {
            if (module->sample.format != format)
                continue;
            indexing_add_module(&inputs, module);
            if (module->major && (!major || module->major < major))
                major = module->major;
        }
        if (!inputs.count)
            continue;
        qsort(inputs.items, inputs.count, sizeof *inputs.items, compare_origins);
        profdata = profdata_program(format, major);
        const char *part = indexing_merge(data, profdata, inputs);
        if (part)
            list_add(&parts, part);
    }
    return indexing_join(profdata, parts);
}

const char *llvm_merge(struct inventory *data, const char *output, bool strict)
{
    if (file_status(output).kind == FILE_FOLDER || !*path_base(output))
        output = path_join(output, "default.profdata");
    struct bytes content;
    if (file_map(output, &content) && content.size && !bytes_start_with(content, "\xfflprofi"))
        fail("%s is not a merged profile, so merge will not overwrite it; give -o another name",
             output);
    struct modules modules = modules_read(data, data->profiles);
    require_one_kind(modules);
    const char *sum = index_profiles(data, modules);
    inventory_require_usable(data, sum != NULL, strict);
    if (!file_map(sum, &content))
        fail("cannot read what llvm-profdata wrote: %s", strerror(errno));
    write_result(output, content);
    return output;
}
