#include "tool/death/observe/code_sites.h"

#include "base/path.h"
#include "format/calls.h"
#include "tool/death/observe/images.h"

#include <dwarf.h>

static struct image *image_at(const char *path)
{
    return image_open(&(struct mapped_module){.path = path}, 0);
}

const struct code_site *code_site_of_call(const char *path, uint64_t key)
{
    struct image *image = image_at(path);
    bool is_call = key % (1 << CALL_KIND_BITS) != CALL_RUNNING;
    /* A return address may be the first of the next line, so the byte before it is looked up. */
    return image ? image_site(image, (key >> CALL_KIND_BITS) - is_call, is_call, true) : NULL;
}

static bool names_file(Dwarf_Die *unit, const char *name)
{
    Dwarf_Files *files;
    size_t count = 0;
    dwarf_getsrcfiles(unit, &files, &count);
    for (size_t i = 0; i < count; i++)
        if (text_equal(path_base(dwarf_filesrc(files, i, NULL, NULL)), name))
            return true;
    return false;
}

enum code_presence code_presence_in_file(const char *path, const char *name, uint32_t line,
                                         uint64_t start, uint64_t end)
{
    struct image *image = image_at(path);
    Dwarf *dwarf = image ? image_lines(image) : NULL;
    enum code_presence presence = CODE_UNKNOWN;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf && presence == CODE_UNKNOWN &&
                              dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Lines *rows;
        size_t count = 0;
        if (names_file(&unit, name))
            dwarf_getsrclines(&unit, &rows, &count);
        for (size_t i = 0; i < count && presence != CODE_PRESENT; i++) {
            Dwarf_Line *row = dwarf_onesrcline(rows, i);
            int number = 0;
            int column = 0;
            dwarf_lineno(row, &number);
            dwarf_linecol(row, &column);
            uint64_t place = (uint64_t)(uint32_t)number << 32 | (uint32_t)column;
            const char *file =
                (uint32_t)number >= line && place < end ? dwarf_linesrc(row, NULL, NULL) : NULL;
            if (file && text_equal(path_base(file), name))
                presence = place > start ? CODE_PRESENT : CODE_ABSENT;
        }
    }
    return presence;
}
