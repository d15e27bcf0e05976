#include "binary/kept_programs.h"

#include "base/file.h"
#include "binary/object.h"

const char *kept_program_path(const char *profiles, struct bytes build_id)
{
    struct buffer path = {0};
    buffer_add_format(&path, "%s/" KEPT_PROGRAMS_FOLDER "/", profiles);
    for (size_t i = 0; i < build_id.size; i++)
        buffer_add_format(&path, "%02x", build_id.data[i]);
    return buffer_text(&path);
}

void kept_program_add(const char *profiles, const char *program)
{
    struct bytes file;
    if (!file_map(program, &file))
        return;
    struct object object = object_read(file);
    if (object_build_id(&object).size)
        file_publish(kept_program_path(profiles, object_build_id(&object)), file);
    file_unmap(file);
}
