/* What a binary with clang's counters will do with them. */
#include "tool/inspect/inspection.h"

#include "binary/bytes.h"
#include "format/profraw.h"
#include "format/sections.h"
#include "format/signature.h"

#include <string.h>

enum {
    SMALLEST_PAGE = 4096
};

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

/* With a bias for each thread, the name has no %c to tell it from the runtime's own strings. */
static const char *guess_plain_pattern(struct bytes rest)
{
    int defaults = 0;
    for (const char *text; (text = binary_next_string(&rest, ".profraw"));) {
        defaults += text_equal(text, DEFAULT_PROFILE_NAME);
        if (!strchr(text, ' ') &&
            !text_matches_any(text, DEFAULT_PROFILE_NAME " default.profraw .profraw"))
            return text;
    }
    return defaults > 1 ? DEFAULT_PROFILE_NAME : NULL;
}

static const char *profile_pattern(const struct binary *binary)
{
    const struct symbol *symbol = binary_symbol(binary, "__llvm_profile_filename");
    if (symbol)
        return text_at(binary->object, symbol);
    struct bytes rest = binary->object->file;
    for (const char *text; (text = binary_next_string(&rest, "%c"));)
        if (strstr(text, ".profraw") && !strchr(text, ' '))
            return text;
    return bytes_hold(binary->object->file, PER_THREAD_TEXT)
               ? guess_plain_pattern(binary->object->file)
               : NULL;
}

static bool is_relocated(const struct binary *binary)
{
    const struct symbol *bias = binary_symbol(binary, "__llvm_profile_counter_bias");
    const struct symbol *ours = binary_symbol(binary, "__pcc_unused_bias");
    const struct symbol *stock = binary_symbol(binary, "__llvm_profile_counter_bias_default");
    return bias && !(ours && ours->value == bias->value) && !(stock && stock->value == bias->value);
}

static bool has_own_pages(const struct object *object)
{
    const struct section *counters = object_section(object, ELF_COUNTERS);
    return counters && counters->address % SMALLEST_PAGE == 0 &&
           (counters->size % SMALLEST_PAGE == 0 || object_section(object, ELF_COUNTERS ELF_FENCE));
}

static bool has_llvm_counters(const struct object *object)
{
    bool has = object->format == OBJECT_UNKNOWN && bytes_hold(object->file, ELF_COUNTERS);
    for (size_t i = 0; i < object->section_count; i++)
        has |= text_matches_any(object->sections[i].name, ELF_RECORDS " " COFF_RECORDS "*") &&
               object->sections[i].size > 2 * sizeof(uint64_t); /* more than the markers */
    return has;
}

bool llvm_inspect_binary(const struct binary *binary, struct inspection *result)
{
    const struct object *object = binary->object;
    if (!has_llvm_counters(object))
        return false;
    const char *compiler = binary_runtime(object->file, "llvm");
    const char *pattern = profile_pattern(binary);
    bool per_thread = bytes_hold(object->file, PER_THREAD_TEXT);
    bool relocated = per_thread || is_relocated(binary);
    if (compiler && object->format == OBJECT_ELF)
        result->threads =
            bytes_hold(object->file, ATOMIC_TEXT) ? binary_atomic_threads(binary) : "shared";
    if (compiler && per_thread && !is_relocated(binary))
        result->threads = "per-thread";
    result->variable = "LLVM_PROFILE_FILE";
    result->compiler = compiler ? compiler : "clang";
    result->runtime = compiler ? "profcc" : "toolchain";
    if (pattern && text_starts(pattern, RUSTC_PROFILE_NAME) &&
        bytes_hold(object->file, EXPLICIT_TEXT))
        result->writes = DEFAULT_PROFILE_NAME;
    else if (pattern && *pattern)
        result->writes =
            text_ends(pattern, "%c") ? text_copy(pattern, strlen(pattern) - 2) : pattern;
    else if (pattern)
        result->writes = compiler ? DEFAULT_PROFILE_NAME : "default.profraw";

    if (compiler) {
        bool stripped = !binary->symbols.count;
        relocated |= object->format == OBJECT_COFF || (stripped && !has_own_pages(object));
        result->continuous = relocated || has_own_pages(object);
        result->reason = result->continuous ? "its counters are in a mapping of the profile"
                                            : "its objects were not compiled for the mechanism "
                                              "that it was linked for; " REBUILD;
    } else if (!bytes_hold(object->file, "LLVM_PROFILE_FILE")) {
        result->runtime = "none";
        result->writes = NULL;
        result->reason = "it has counters but no runtime to write them; link it with profcc, or "
                         "add what 'profcc --print-link-flags' gives";
    } else {
        bool mach_o = object->format == OBJECT_UNKNOWN;
        result->continuous =
            pattern && strstr(pattern, "%c") && !per_thread && (relocated || mach_o);
        result->reason =
            per_thread ? "the toolchain's runtime can write its profile only at exit; link it "
                         "with profcc, or add what 'profcc --print-link-flags' gives"
            : result->continuous ? "the toolchain's runtime maps its counters, as long as any "
                                   "LLVM_PROFILE_FILE has %c in it"
                                 : "the toolchain's runtime writes its profile at exit; " REBUILD;
    }
    if (result->continuous)
        result->mechanism = relocated ? "relocate" : "remap";
    return true;
}
