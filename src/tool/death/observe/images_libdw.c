#include "tool/death/observe/images.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/map.h"
#include "binary/object.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct image {
    const char *path;
    Elf *elf;
    bool is_instrumented;
    struct bytes build_id;
    Dwfl_Module *bare, *with_lines; /* the second may have a file of debug information as well */
    struct map sites;
    struct function_range {
        uint64_t start, size;
        const char *name;
    } *functions; /* of `with_lines` if there is that, in the order of their starts */
    size_t function_count;
};

int image_find_no_lines(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static int find_own_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                         char **path, Elf **elf)
{
    (void)module, (void)base;
    *path = heap_text(name);
    *elf = image_share(*data);
    return -1;
}

/* The module lies at the addresses that its file gives. */
static Dwfl_Module *report(struct image *image, const Dwfl_Callbacks *callbacks)
{
    GElf_Phdr segment = {0};
    for (int i = 0; gelf_getphdr(image->elf, i, &segment) && segment.p_type != PT_LOAD; i++)
        continue;
    Dwfl *session = dwfl_begin(callbacks);
    Dwfl_Module *module =
        dwfl_report_module(session, image->path, segment.p_vaddr & -segment.p_align, UINT64_MAX);
    void **data = NULL;
    dwfl_report_end(session, NULL, NULL);
    dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    if (data)
        *data = image;
    return module;
}

/* A program that has been replaced on the disk can still be read through /proc. */
static int open_module(const struct mapped_module *module, int thread)
{
    char own[4096] = "";
    const char *link = text_format("/proc/%d/exe", thread);
    bool is_program = readlink(link, own, sizeof own - 1) > 0 && text_equal(own, module->path);
    return open(is_program ? link : module->path, O_RDONLY | O_CLOEXEC);
}

static struct image *load(const struct mapped_module *module, int thread)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_own_file,
                                             .find_debuginfo = image_find_no_lines};
    int descriptor = open_module(module, thread);
    elf_version(EV_CURRENT);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    struct bytes file = {0};
    file.data = elf ? (void *)elf_rawfile(elf, &file.size) : NULL;
    if (elf)
        elf_cntl(elf, ELF_C_FDDONE);
    if (descriptor >= 0)
        close(descriptor);
    if (!file.data || elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        return NULL;
    }
    struct object object = object_read(file);
    struct image *image = heap_resize(NULL, 1, sizeof *image);
    *image = (struct image){.path = heap_text(module->path),
                            .elf = elf,
                            .is_instrumented = object_section(&object, ".note.profcc") != NULL};
    image->bare = report(image, &callbacks);
    GElf_Addr unused;
    dwfl_module_getelf(image->bare, &unused);
    int size = dwfl_module_build_id(image->bare, &image->build_id.data, &unused);
    image->build_id.size = size > 0 ? (size_t)size : 0;
    return image;
}

/* The mapping keeps the inode from being used again, and the kernel lets no one write to a running
 * program. But a linker may write over one that has ended, so the time is a part of the key. */
struct image *image_open(const struct mapped_module *module, int thread)
{
    static struct map images;
    const char *key =
        text_format("%llu %llu %s", (unsigned long long)module->inode,
                    (unsigned long long)file_status(module->path).modified, module->path);
    void **place = map_place(&images, text_bytes(key));
    if (!*place)
        *place = load(module, thread);
    return *place;
}

Elf *image_share(const struct image *image)
{
    return elf_begin(-1, ELF_C_READ_MMAP_PRIVATE, image->elf);
}

bool image_is_instrumented(const struct image *image)
{
    return image->is_instrumented;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return (uint32_t)number;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* clang writes no index of addresses, which dwarf_addrdie needs. With -gsplit-dwarf, the functions
 * are in `split`. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit, Dwarf_Die *split)
{
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, unit, NULL) == 0;) {
        if (dwarf_haspc(unit, address) <= 0)
            continue;
        *split = *unit;
        if (type == DW_UT_skeleton)
            dwarf_cu_info(at, NULL, NULL, NULL, split, NULL, NULL, NULL);
        return true;
    }
    return false;
}

/* Adds the functions around an address, outermost first. The code of a lambda, or of a local class,
 * is described within a function that does not hold it. */
static bool find_functions(Dwarf_Die *parent, uint64_t address, Dwarf_Die **found, size_t *count)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool holds =
            (is_function || tag == DW_TAG_lexical_block) && dwarf_haspc(&entry, address) > 0;
        if (holds && is_function)
            *ARENA_PUSH(*found, *count) = entry;
        if (((holds || !*count) && find_functions(&entry, address, found, count)) || holds)
            return true;
    }
    return false;
}

/* Code that the compiler has made up has line 0. Where it runs, the line before is the best guess.
 */
static struct position read_line(Dwarf_Die *unit, uint64_t address, bool is_call)
{
    enum {
        MOST_STEPS = 8
    };
    int line = 0;
    int column = 0;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    for (int step = 0; row && dwarf_lineno(row, &line) == 0 && !line && !is_call &&
                       step < MOST_STEPS && dwarf_lineaddr(row, &address) == 0;
         step++)
        row = dwarf_getsrc_die(unit, address - 1);
    dwarf_linecol(row, &column);
    return (struct position){"", or_empty(text_of(unit, DW_AT_comp_dir)),
                             or_empty(dwarf_linesrc(row, NULL, NULL)), (uint32_t)line,
                             (uint32_t)column};
}

static void add_positions(struct code_site *site, Dwarf *dwarf, uint64_t address)
{
    Dwarf_Die unit;
    Dwarf_Die split;
    Dwarf_Die *functions = NULL;
    Dwarf_Files *files = NULL;
    size_t count = 0;
    if (!find_unit(dwarf, address, &unit, &split) || !split.addr)
        return;
    site->unit = or_empty(dwarf_diename(&split));
    find_functions(&split, address, &functions, &count);
    dwarf_getsrcfiles(&unit, &files, NULL);
    struct position position = read_line(&unit, address, site->is_call);
    do {
        Dwarf_Die *function = count ? &functions[--count] : NULL;
        const char *name = function ? text_of(function, DW_AT_linkage_name) : NULL;
        bool is_symbol_better =
            !count && site->symbol && (!function || text_starts(site->symbol, "_"));
        if (!name && !is_symbol_better)
            name = text_of(function, DW_AT_name);
        position.function = name ? name : or_empty(site->symbol);
        *HEAP_PUSH(site->positions, site->count) = position;
        if (count) {
            position.name =
                or_empty(dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL));
            position.line = number_of(function, DW_AT_call_line);
            position.column = number_of(function, DW_AT_call_column);
        }
    } while (count);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct function_range *one = left;
    const struct function_range *other = right;
    return order_of(one->start, other->start);
}

/* dwfl_module_addrinfo would also take clang's coverage mapping, which is not loaded, and whose
 * symbols seem to lie at the addresses of code. */
static void list_functions(struct image *image, Dwfl_Module *module)
{
    free(image->functions);
    image->functions = NULL;
    image->function_count = 0;
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
            *HEAP_PUSH(image->functions, image->function_count) =
                (struct function_range){start, symbol.st_size, name};
    }
    array_sort(image->functions, image->function_count, sizeof *image->functions, compare_ranges);
}

static const char *function_symbol(const struct image *image, uint64_t address)
{
    size_t low = 0;
    for (size_t high = image->function_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (image->functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct function_range *range = low ? &image->functions[low - 1] : NULL;
    return range && address - range->start < range->size ? range->name : NULL;
}

static Dwfl_Module *module_with_lines(struct image *image)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_own_file,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    if (!image->with_lines) {
        image->with_lines = report(image, &callbacks);
        list_functions(image, image->with_lines);
    }
    return image->with_lines;
}

static struct code_site *look_up(struct image *image, uint64_t address, bool is_call,
                                 bool wants_lines)
{
    Dwfl_Module *module = wants_lines ? module_with_lines(image) : image->bare;
    if (!image->functions)
        list_functions(image, module);
    struct code_site *site = heap_resize(NULL, 1, sizeof *site);
    *site = (struct code_site){
        image->path, image->build_id, function_symbol(image, address), "", is_call, NULL, 0};
    Dwarf_Addr bias;
    Dwarf *dwarf = wants_lines ? dwfl_module_getdwarf(module, &bias) : NULL;
    if (dwarf)
        add_positions(site, dwarf, address - bias);
    return site;
}

const struct code_site *image_site(struct image *image, uint64_t address, bool is_call,
                                   bool wants_lines)
{
    wants_lines |= image->is_instrumented;
    uint64_t key[] = {address, is_call, wants_lines};
    void **place = map_place(&image->sites, KEY_OF(key));
    if (!*place)
        *place = look_up(image, address, is_call, wants_lines);
    return *place;
}

Dwarf *image_lines(struct image *image)
{
    Dwarf_Addr bias;
    return dwfl_module_getdwarf(module_with_lines(image), &bias);
}
