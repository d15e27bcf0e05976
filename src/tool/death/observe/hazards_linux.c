#include "tool/death/observe/hazards.h"

#include "base/file.h"
#include "base/heap.h"
#include "base/map.h"
#include "binary/bytes.h"
#include "binary/object.h"
#include "tool/death/observe/memory_map.h"
#include "tool/system/terminal.h"

#include <elf.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

enum trait {
    TRAIT_KNOWN = 1,
    TRAIT_REPORTED = 2,
    TRAIT_TRACES = 4,
    TRAIT_MAY_TRACE = 8,
    TRAIT_LOOKS_FOR_TRACER = 16,
    TRAIT_CHECKS_LEAKS = 32,
    TRAIT_READS_ASAN_OPTIONS = 64
};

enum {
    ENVIRONMENT_BYTES = 1 << 24,
    MOST_ANCESTORS = 64
};

static const struct {
    unsigned trait;
    const char *text;
} signs[] = {
    {TRAIT_LOOKS_FOR_TRACER, "TracerPid"},
    {TRAIT_CHECKS_LEAKS, "LeakSanitizer has encountered"},
    {TRAIT_READS_ASAN_OPTIONS, "detect_odr_violation"},
};

static const struct {
    unsigned trait;
    const char *problem;
} problems[] = {
    {TRAIT_CHECKS_LEAKS,
     "has LeakSanitizer, which fails under a tracer unless it is given detect_leaks=0"},
    {TRAIT_TRACES, "uses ptrace itself"},
    {TRAIT_MAY_TRACE, "is static and stripped, and so may use ptrace itself"},
    {TRAIT_LOOKS_FOR_TRACER, "looks for a tracer"},
};

/* A library that has ptrace, such as the C library, does not call it. A static program does.
 * Stripping leaves the dynamic symbols. */
static unsigned traits_by_symbols(struct object object)
{
    const struct section *names = object_section(&object, ".dynstr");
    const struct section *table = object_section(&object, ".dynsym");
    bool is_static = !object_section(&object, ".interp") && (!names || names->size <= 1);
    if (is_static && !object_section(&object, ".symtab"))
        return TRAIT_MAY_TRACE;
    if (!is_static && names && table) {
        object.symbol_table = table->content;
        object.strings = names->content;
    }
    if (!bytes_hold(object.strings, "ptrace"))
        return 0;
    struct symbols symbols = object_symbols(&object);
    for (size_t i = 0; i < symbols.count; i++)
        if (text_matches_any(symbols.items[i].name, "ptrace ptrace@*") &&
            symbols.items[i].defined == is_static)
            return TRAIT_TRACES;
    return 0;
}

static unsigned traits_by_content(const char *path)
{
    struct bytes file;
    if (!file_map(path, &file))
        return 0;
    struct object object = object_read(file);
    unsigned traits = object.format == OBJECT_ELF ? traits_by_symbols(object) : 0;
    for (const struct section *section = object.sections;
         section < object.sections + object.section_count; section++)
        for (size_t i = 0; i < COUNT_OF(signs) && section->type == SHT_PROGBITS &&
                           (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
             i++)
            if (bytes_hold(section->content, signs[i].text))
                traits |= signs[i].trait;
    file_unmap(file);
    return traits;
}

/* A test suite starts the same few programs over and over, so each file is read once. */
static uintptr_t *traits_of(const char *path)
{
    static struct map known;
    struct file_status status = file_status(path);
    uint64_t key[] = {status.device, status.inode, status.changed};
    void **place = map_place(&known, KEY_OF(key));
    if (!*place)
        *place = heap_copy(&(uintptr_t){TRAIT_KNOWN | traits_by_content(path)}, sizeof(uintptr_t));
    return *place;
}

/* The last setting wins, and a file of further options may hold any. */
static void read_leak_option(struct bytes variables, const char *name, bool *is_on)
{
    const char *options = NULL;
    for (size_t at = 0; at < variables.size && !options;
         at += strlen(bytes_string(variables, at)) + 1)
        options = text_after(bytes_string(variables, at), name);
    for (size_t length; options && *options; options += length + (options[length] != '\0')) {
        length = strcspn(options, ":, \t\r\n");
        const char *option = text_copy(options, length);
        if (text_matches_any(option, "detect_leaks=* include*"))
            *is_on = !text_matches_any(option, "detect_leaks=0 detect_leaks=false detect_leaks=no");
    }
}

static bool checks_for_leaks(int process, bool reads_asan_options)
{
    struct bytes variables = {0};
    bool is_on = true;
    file_read(text_format("/proc/%d/environ", process), ENVIRONMENT_BYTES, &variables);
    if (reads_asan_options)
        read_leak_option(variables, "ASAN_OPTIONS=", &is_on);
    read_leak_option(variables, "LSAN_OPTIONS=", &is_on);
    return is_on;
}

static struct hazard judge_file(const char *path, const char *name, int process, unsigned relevant)
{
    uintptr_t *traits = traits_of(path);
    if (*traits & relevant & TRAIT_CHECKS_LEAKS &&
        !checks_for_leaks(process, *traits & TRAIT_READS_ASAN_OPTIONS))
        relevant &= ~(unsigned)TRAIT_CHECKS_LEAKS;
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        if (!(*traits & relevant & problems[i].trait))
            continue;
        bool is_new = !(*traits & TRAIT_REPORTED);
        *traits |= TRAIT_REPORTED;
        return (struct hazard){text_format("%s %s", terminal_cell(name, 0), problems[i].problem),
                               is_new};
    }
    return (struct hazard){0};
}

struct hazard hazard_in_file(const char *path, int process)
{
    return judge_file(path, file_real_path(path), process, ~0U);
}

/* A program whose file has been replaced since its start can still be read by way of /proc. */
static struct hazard judge_modules(int process, unsigned relevant)
{
    struct memory_map map = {0};
    const char *program = text_format("/proc/%d/exe", process);
    struct hazard hazard = judge_file(program, file_real_path(program), process, relevant);
    memory_map_read(&map, process, false);
    for (size_t i = 0; i < map.module_count && !hazard.problem; i++) {
        const char *name = map.modules[i].path;
        const char *inside = text_format("/proc/%d/root%s", process, name);
        if (*name == '/')
            hazard = judge_file(file_status(inside).kind == FILE_REGULAR ? inside : name, name,
                                process, relevant);
    }
    memory_map_free(&map);
    return hazard;
}

struct hazard hazard_in_process(int process, int command)
{
    struct hazard hazard = judge_modules(process, ~0U);
    int ancestors[MOST_ANCESTORS];
    size_t count = 0;
    while (process != command && process > 1 && count < MOST_ANCESTORS)
        ancestors[count++] = process = (int)task_read(process).parent;
    for (size_t i = 0; i < count && process == command && !hazard.problem; i++)
        if (!file_is_same(text_format("/proc/%d/exe", ancestors[i]), "/proc/self/exe"))
            hazard = judge_modules(ancestors[i], TRAIT_TRACES);
    return hazard;
}

bool hazard_to_privileges_exists(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    syscall(SYS_capget, &header, sets);
    return !(sets[0].effective & CAP_TO_MASK(CAP_SYS_PTRACE));
}

bool hazard_to_privileges(const char *program)
{
    struct stat status;
    if (stat(program, &status) != 0)
        return false;
    return status.st_mode & (S_ISUID | S_ISGID) ||
           getxattr(program, "security.capability", NULL, 0) > 0;
}
