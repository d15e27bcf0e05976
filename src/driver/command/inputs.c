#include "driver/command/inputs.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "binary/archive.h"
#include "binary/bytes.h"
#include "binary/object.h"
#include "format/profraw.h"
#include "format/sections.h"
#include "format/signature.h"

static bool wants(const struct object *object, const char *name)
{
    if (object->linked || !bytes_hold(object->strings, name))
        return false;
    struct symbols symbols = object_symbols(object);
    for (size_t i = 0; i < symbols.count; i++)
        if (!symbols.items[i].defined && text_ends(symbols.items[i].name, name))
            return true;
    return false;
}

/* Whether there is a name beyond those that instrumented code has by itself. */
static bool names_api(struct bytes names)
{
    static const char prefix[] = "__llvm_profile_";
    for (size_t at; (at = bytes_find(names, prefix)) < names.size;) {
        at += sizeof prefix - 1;
        if (!text_matches_any(
                bytes_field(names, at, names.size - at < 8 ? names.size - at : 8),
                "counter_ bitmap_b filename raw_vers runtime* instrume set_time sampling register"))
            return true;
        names = bytes_slice(names, at, names.size - at);
    }
    return false;
}

static unsigned traits_of_names(struct bytes names)
{
    bool calls = names_api(names) || bytes_hold(names, "__llvm_profile_register_write") ||
                 bytes_hold(names, "profcc_");
    return (calls ? INPUT_LLVM_API : 0) | (bytes_hold(names, OUTDATED_MARK) ? INPUT_OUTDATED : 0) |
           (bytes_hold(names, "__start_" ELF_COUNTERS) ? INPUT_READS_COUNTERS : 0);
}

static unsigned traits_of_options(struct bytes options)
{
    return (bytes_hold(options, UPDATE_OPTION "single") ? INPUT_UPDATE_SINGLE : 0) |
           (bytes_hold(options, UPDATE_OPTION "atomic") ? INPUT_UPDATE_ATOMIC : 0) |
           (bytes_hold(options, UPDATE_OPTION "prefer-atomic") ? INPUT_UPDATE_PREFER_ATOMIC : 0);
}

static unsigned traits_of_counting(const struct object *object, unsigned known)
{
    bool is_bitcode = object->format == OBJECT_BITCODE;
    unsigned traits = is_bitcode ? traits_of_options(object->file) : 0;
    for (size_t i = 0; i < object->section_count; i++)
        if (text_equal(object->sections[i].name, ".GCC.command.line") ||
            text_equal(object->sections[i].name, ".gnu.lto_.opts"))
            traits |= traits_of_options(object->sections[i].content);
    if (known & INPUT_LLVM_COUNTERS &&
        !bytes_hold(is_bitcode ? object->file : object->strings, "_counter_bias"))
        traits |= INPUT_DIRECT_COUNTERS;
    return traits;
}

static unsigned incompatible_trait(int format)
{
    return (unsigned)INPUT_FIRST_INCOMPATIBLE << (format - PROFRAW_OLDEST);
}

bool inputs_fit(unsigned traits, int format)
{
    return format < PROFRAW_OLDEST || format > PROFRAW_NEWEST ||
           !(traits & incompatible_trait(format));
}

/* An object for coverage does not name its format, but the formats' records differ in size. */
static unsigned incompatible_traits(const struct object *object, const struct section *records)
{
    enum {
        COFF_I386 = 0x14c,
        COFF_ARM = 0x1c4
    };
    uint64_t machine = bytes_little(object->file, object->wide ? 6 : 0, 2);
    bool is_wide =
        object->format == OBJECT_ELF ? object->wide : machine != COFF_I386 && machine != COFF_ARM;
    unsigned traits = 0;
    for (int format = PROFRAW_OLDEST; format <= PROFRAW_NEWEST && is_wide; format++)
        if (records->size % profraw_record_layout(format, sizeof(uint64_t)).size)
            traits |= incompatible_trait(format);
    return traits;
}

static unsigned object_traits(struct bytes file)
{
    struct arena_mark mark = arena_mark();
    struct object object = object_read(file);
    unsigned traits = 0;
    if (object.format == OBJECT_BITCODE && bytes_hold(file, "__profc_"))
        traits = INPUT_LLVM_COUNTERS | INPUT_BITCODE;
    if (traits && bytes_hold(file, PLAIN_COUNTER_BIAS))
        traits |= bytes_hold(file, PER_THREAD_MARK) ? INPUT_THREAD_BITCODE : INPUT_PLAIN_BITCODE;
    if (traits && bytes_hold(file, FIXED_BIAS_MARK))
        traits |= INPUT_FIXED_BITCODE;
    /* A Mach-O object, whose section headers come first. */
    if (bytes_little(file, 1, 3) == 0xfeedfa && bytes_little(file, 12, 4) == 1 &&
        bytes_hold(bytes_slice(file, 0, bytes_little(file, 20, 4)), ELF_COUNTERS))
        traits = INPUT_LLVM_COUNTERS;
    for (size_t i = 0; i < object.section_count && !object.linked; i++) {
        const struct section *section = &object.sections[i];
        if (section->size &&
            text_matches_any(section->name, ELF_COUNTERS " " COFF_COUNTERS COFF_MIDDLE "*"))
            traits |= INPUT_LLVM_COUNTERS;
        if (text_matches_any(section->name, ELF_RECORDS " " COFF_RECORDS COFF_MIDDLE "*"))
            traits |= incompatible_traits(&object, section);
        /* gcc's LTO objects have no real symbols, but name their own sections after them. */
        if (text_starts(section->name, ".gnu.lto_") &&
            bytes_hold(text_bytes(section->name), "__gcov_."))
            traits |= INPUT_GCOV_COUNTERS;
    }
    if (wants(&object, "__gcov_init"))
        traits |= INPUT_GCOV_COUNTERS;
    if (object.format == OBJECT_BITCODE ? bytes_hold(file, "llvm_gcov_init")
                                        : wants(&object, "llvm_gcov_init"))
        traits |= INPUT_CLANG_GCOV;
    if (traits & INPUT_COUNTERS)
        traits |= traits_of_counting(&object, traits);
    if (!object.linked)
        traits |= traits_of_names(object.format == OBJECT_BITCODE ? file : object.strings);
    arena_release(mark);
    return traits;
}

static unsigned file_traits(const char *path, bool may_be_archive)
{
    struct bytes file;
    if (!file_map(path, &file))
        return 0;
    struct arena_mark mark = arena_mark();
    unsigned traits = may_be_archive ? input_traits(file, path_folder(path)) : object_traits(file);
    arena_release(mark);
    file_unmap(file);
    return traits;
}

/* clang's own archive has the same members, with ".c" in their names. */
bool input_is_rust_runtime(const char *member)
{
    return text_matches_any(member, "*InstrProfiling*.o *GCDAProfiling.o *WindowsMMap.o") &&
           !text_matches_any(member, "*.c.o *.cc.o *.cpp.o");
}

unsigned input_traits(struct bytes file, const char *folder)
{
    struct archive archive;
    if (!archive_read(file, &archive))
        return object_traits(file);
    unsigned traits = 0;
    for (size_t i = 0; i < archive.count; i++) {
        const struct member *member = &archive.members[i];
        if (text_ends(member->name, ".rcgu.o"))
            traits |= INPUT_RUST;
        if (archive.thin)
            traits |= file_traits(path_join(folder, member->name), false);
        else if (input_is_rust_runtime(member->name))
            traits |= INPUT_RUST_RUNTIME;
        else if (text_starts(member->name,
                             "InstrProfiling")) /* clang's runtime, which ours replaces */
            traits |= object_traits(member->content) & ~(unsigned)INPUT_READS_COUNTERS;
        else
            traits |= object_traits(member->content);
    }
    return traits;
}

static const char *find_library(const struct job *job, struct list folders, const char *name)
{
    for (size_t i = 0; i < folders.count; i++) {
        const char *stem = path_join(folders.items[i], text_format("lib%s", name));
        const char *path =
            *name == ':' ? path_join(folders.items[i], name + 1) : text_format("%s.a", stem);
        if (!job->static_link && file_status(text_format("%s.so", stem)).kind == FILE_REGULAR)
            return NULL;
        if (file_status(path).kind == FILE_REGULAR)
            return path;
    }
    return NULL;
}

/* The compiler's own folders have no instrumented library, but for the one that users install to.
 */
static struct list library_folders(const struct job *job)
{
    struct list named = {0};
    struct list folders = {0};
    const char *variable = process_variable("LIBRARY_PATH");
    list_extend(&named, job->library_folders);
    list_extend(&named, variable ? text_split(variable, host.search_separator) : (struct list){0});
    if (!job->target_flags.count)
        list_add(&named, "/usr/local/lib");
    for (size_t i = 0; i < named.count && job->libraries.count; i++) {
        const char *folder = *named.items[i] ? named.items[i] : ".";
        if (!list_contains(folders, folder) && file_status(folder).kind == FILE_FOLDER)
            list_add(&folders, folder);
    }
    return folders;
}

const char *inputs_find_library(const struct job *job, const char *name)
{
    return find_library(job, library_folders(job), name);
}

unsigned input_file_traits(const char *path)
{
    return file_traits(path, true);
}

static struct list find_libraries(const struct job *job)
{
    struct list folders = library_folders(job);
    struct list found = {0};
    for (size_t i = 0; i < job->libraries.count; i++) {
        const char *path = find_library(job, folders, job->libraries.items[i]);
        if (path)
            list_add(&found, path);
    }
    return found;
}

unsigned inputs_scan(const struct job *job, struct incompatible_inputs *incompatible)
{
    struct list files = find_libraries(job);
    list_extend(&files, job->link_files);
    unsigned traits = 0;
    for (size_t i = 0; i < files.count; i++) {
        traits |= file_traits(files.items[i], true);
        if (traits & INPUT_OUTDATED && !incompatible->outdated)
            incompatible->outdated = files.items[i];
        for (int format = PROFRAW_OLDEST; format <= PROFRAW_NEWEST; format++)
            if (!inputs_fit(traits, format) && !incompatible->paths[format - PROFRAW_OLDEST])
                incompatible->paths[format - PROFRAW_OLDEST] = files.items[i];
    }
    return traits;
}
