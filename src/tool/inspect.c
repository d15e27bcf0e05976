#include "tool/inspect.h"

#include "base/path.h"
#include "binary/bytes.h"
#include "format/profraw.h"
#include "format/signature.h"

#include <string.h>

#define REBUILD "build it with 'profcc -fprofile-continuous'"

enum {
    SMALLEST_PAGE = 4096,
    LONGEST_TEXT = 4096
};

struct subject {
    const struct object *object;
    struct symbols symbols;
};

static bool holds(struct bytes file, const char *text)
{
    return bytes_find(file, text) < file.size;
}

static const struct symbol *find_symbol(const struct subject *subject, const char *name)
{
    for (size_t i = 0; i < subject->symbols.count; i++) {
        const struct symbol *symbol = &subject->symbols.items[i];
        if (symbol->defined && (text_equal(symbol->name, name) ||
                                (*symbol->name == '_' && text_equal(symbol->name + 1, name))))
            return symbol;
    }
    return NULL;
}

static const char *text_at(const struct object *object, const struct symbol *symbol)
{
    bool elf = object->format == OBJECT_ELF;
    size_t index = elf ? symbol->section : symbol->section - 1;
    if (index >= object->section_count)
        return "";
    const struct section *section = &object->sections[index];
    return text_format(
        "%s", bytes_string(section->content, symbol->value - (elf ? section->address : 0)));
}

/* The next whole string that has `part` in it, or NULL. Moves `rest` past it. */
static const char *next_string(struct bytes *rest, const char *part)
{
    size_t at = bytes_find(*rest, part);
    if (at == rest->size)
        return NULL;
    size_t start = at;
    while (start && at - start < LONGEST_TEXT && rest->data[start - 1] >= ' ')
        start--;
    size_t room = rest->size - start;
    const char *text = bytes_field(*rest, start, room < LONGEST_TEXT ? room : LONGEST_TEXT);
    *rest = bytes_slice(*rest, at + 1, rest->size - at - 1);
    return text;
}

/* The compiler that built profcc's runtime of that kind into the file; NULL if there is none. */
static const char *own_runtime(struct bytes file, const char *kind)
{
    const char *signature = text_format("%s%s ", RUNTIME_SIGNATURE, kind);
    const char *text = next_string(&file, signature);
    return text ? text_field(text, signature, "") : NULL;
}

static const char *profile_pattern(const struct subject *subject)
{
    const struct symbol *symbol = find_symbol(subject, "__llvm_profile_filename");
    if (symbol)
        return text_at(subject->object, symbol);
    struct bytes rest = subject->object->file;
    for (const char *text; (text = next_string(&rest, "%c"));)
        if (strstr(text, ".profraw") && !strchr(text, ' '))
            return text;
    return NULL;
}

static bool is_relocated(const struct subject *subject)
{
    const struct symbol *bias = find_symbol(subject, "__llvm_profile_counter_bias");
    const struct symbol *ours = find_symbol(subject, "unused_bias");
    const struct symbol *stock = find_symbol(subject, "__llvm_profile_counter_bias_default");
    return bias && !(ours && ours->value == bias->value) && !(stock && stock->value == bias->value);
}

static bool has_own_pages(const struct object *object)
{
    const struct section *counters = object_section(object, "__llvm_prf_cnts");
    return counters && counters->address % SMALLEST_PAGE == 0 &&
           (counters->size % SMALLEST_PAGE == 0 || object_section(object, "__llvm_prf_cnts0"));
}

static void inspect_llvm(const struct subject *subject, struct inspection *result)
{
    const struct object *object = subject->object;
    const char *compiler = own_runtime(object->file, "llvm");
    const char *pattern = profile_pattern(subject);
    bool relocated = is_relocated(subject);
    result->compiler = compiler ? compiler : "clang";
    result->runtime = compiler ? "profcc" : "toolchain";
    if (pattern && *pattern)
        result->writes =
            text_ends(pattern, "%c") ? text_copy(pattern, strlen(pattern) - 2) : pattern;
    else if (pattern)
        result->writes = compiler ? DEFAULT_PROFILE_NAME : "default.profraw";

    if (compiler) {
        bool stripped = !subject->symbols.count;
        relocated |= object->format == OBJECT_COFF || (stripped && !has_own_pages(object));
        result->continuous = relocated || has_own_pages(object);
        result->reason = result->continuous ? "its counters are in a mapping of the profile"
                                            : "its objects were not compiled for the mechanism "
                                              "that it was linked for; " REBUILD;
    } else if (!holds(object->file, "LLVM_PROFILE_FILE")) {
        result->runtime = "none";
        result->writes = NULL;
        result->reason = "it has counters but no runtime to write them; link it with profcc, or "
                         "add what 'profcc --print-link-flags' gives";
    } else {
        bool mach_o = object->format == OBJECT_UNKNOWN;
        result->continuous = pattern && strstr(pattern, "%c") && (relocated || mach_o);
        result->reason = result->continuous
                             ? "the toolchain's runtime maps its counters, as long as any "
                               "LLVM_PROFILE_FILE has %c in it"
                             : "the toolchain's runtime writes its profile at exit; " REBUILD;
    }
    if (result->continuous)
        result->mechanism = relocated ? "relocate" : "remap";
}

static const char *counts_folder(struct bytes file)
{
    const char *folder = NULL;
    for (const char *text; (text = next_string(&file, ".gcda"));)
        if (text_ends(text, ".gcda") && text_matches_any(text, "/?* ?:/* ?:\\*"))
            folder = path_shared_folder(folder, path_with_slashes(text));
    return folder;
}

/* A counter outside the pages, which is from an object that gcc compiled without profcc. */
static const char *stray_counter(const struct subject *subject)
{
    const struct symbol *start = find_symbol(subject, "pcc_gcov_pages");
    const struct symbol *end = find_symbol(subject, "pcc_gcov_pages_end");
    for (size_t i = 0; start && end && i < subject->symbols.count; i++) {
        const struct symbol *symbol = &subject->symbols.items[i];
        if (text_starts(symbol->name, "__gcov0.") &&
            (symbol->value < start->value || symbol->value >= end->value))
            return symbol->name + strlen("__gcov0.");
    }
    return NULL;
}

static void inspect_gcov(const struct subject *subject, struct inspection *result)
{
    const char *compiler = own_runtime(subject->object->file, "gcov");
    const char *stray = stray_counter(subject);
    result->compiler = compiler ? compiler : "gcc";
    result->runtime = compiler ? "profcc" : "toolchain";
    result->continuous = compiler && !stray;
    if (!compiler) {
        result->reason = "libgcov writes its .gcda files at exit; " REBUILD;
    } else if (stray) {
        result->reason = text_format("the object that has %s was compiled without profcc, so its "
                                     "counts are written at exit; " REBUILD,
                                     stray);
    } else if (subject->object->format == OBJECT_COFF) {
        result->mechanism = "snapshot";
        result->reason = "its counters are copied to a journal, so TerminateProcess loses up to "
                         "the last 100 ms";
    } else {
        result->mechanism = "remap";
        result->reason = "its counters are in a mapping of a journal";
    }
}

static bool has_llvm_counters(const struct object *object)
{
    bool has = object->format == OBJECT_UNKNOWN && holds(object->file, "__llvm_prf_cnts");
    for (size_t i = 0; i < object->section_count; i++)
        has |= text_matches_any(object->sections[i].name, "__llvm_prf_data .lprfd*") &&
               object->sections[i].size > 2 * sizeof(uint64_t); /* more than the markers */
    return has;
}

struct inspection inspect(const struct object *object)
{
    struct subject subject = {object, object_symbols(object)};
    struct inspection result = {
        .mechanism = "none", .runtime = "none", .reason = "it has no counters; " REBUILD};
    bool llvm = has_llvm_counters(object);
    bool has_gcov = own_runtime(object->file, "gcov") || holds(object->file, "GCOV_PREFIX_STRIP");
    result.writes = !llvm && has_gcov ? counts_folder(object->file) : NULL;
    result.instrumented = llvm || result.writes;
    if (llvm)
        inspect_llvm(&subject, &result);
    else if (result.instrumented)
        inspect_gcov(&subject, &result);
    return result;
}
