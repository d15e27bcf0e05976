/* What a binary with gcc's counters will do with them. */
#include "tool/inspect/inspection.h"

#include "base/path.h"
#include "binary/bytes.h"
#include "format/signature.h"

#include <string.h>

static const char *counts_folder(struct bytes file)
{
    const char *folder = NULL;
    for (const char *text; (text = binary_next_string(&file, ".gcda"));)
        if (text_ends(text, ".gcda") && text_matches_any(text, "/?* ?:/* ?:\\*"))
            folder = path_shared_folder(folder, path_with_slashes(text));
    return folder;
}

/* A counter outside the pages, which is from an object that gcc compiled without profcc. */
static const char *stray_counter(const struct binary *binary)
{
    const struct symbol *start = binary_symbol(binary, "__pcc_gcov_pages");
    const struct symbol *end = binary_symbol(binary, "__pcc_gcov_pages_end");
    for (size_t i = 0; start && end && i < binary->symbols.count; i++) {
        const struct symbol *symbol = &binary->symbols.items[i];
        if (text_starts(symbol->name, "__gcov0.") &&
            (symbol->value < start->value || symbol->value >= end->value))
            return symbol->name + strlen("__gcov0.");
    }
    return NULL;
}

bool gcov_inspect_binary(const struct binary *binary, struct inspection *result)
{
    const char *compiler = binary_runtime(binary->object->file, "gcov");
    if (compiler || bytes_hold(binary->object->file, "GCOV_PREFIX_STRIP"))
        result->writes = counts_folder(binary->object->file);
    if (!result->writes)
        return false;
    const char *stray = stray_counter(binary);
    result->variable = "GCOV_PREFIX";
    result->compiler = compiler ? compiler : "gcc";
    if (compiler)
        result->threads = bytes_hold(binary->object->file, SHARED_TEXT)
                              ? "shared"
                              : binary_atomic_threads(binary);
    result->runtime = compiler ? "profcc" : "toolchain";
    result->continuous = compiler && !stray;
    if (!compiler) {
        result->reason = "libgcov writes its .gcda files at exit; " REBUILD;
    } else if (stray) {
        result->reason = text_format("the object that has %s was compiled without profcc, so its "
                                     "counts are written at exit; " REBUILD,
                                     stray);
    } else if (binary->object->format == OBJECT_COFF) {
        result->mechanism = "snapshot";
        result->reason = "its counters are copied to a journal, so TerminateProcess loses up to "
                         "the last 100 ms";
    } else {
        result->mechanism = "remap";
        result->reason = "its counters are in a mapping of a journal";
    }
    return true;
}
