#include "tool/inspect/inspection.h"

#include "binary/bytes.h"
#include "binary/proof.h"
#include "format/signature.h"

enum {
    LONGEST_TEXT = 4096
};

const struct symbol *binary_symbol(const struct binary *binary, const char *name)
{
    for (size_t i = 0; i < binary->symbols.count; i++) {
        const struct symbol *symbol = &binary->symbols.items[i];
        if (symbol->defined && (text_equal(symbol->name, name) ||
                                (*symbol->name == '_' && text_equal(symbol->name + 1, name))))
            return symbol;
    }
    return NULL;
}

const char *binary_next_string(struct bytes *rest, const char *part)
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

const char *binary_atomic_threads(const struct binary *binary)
{
    return proof_verdict(binary->object) == PROOF_MADE ? "per-thread" : "atomic";
}

const char *binary_runtime(struct bytes file, const char *kind)
{
    const char *signature = text_format("%s%s ", RUNTIME_SIGNATURE, kind);
    const char *text = binary_next_string(&file, signature);
    return text ? text_field(text, signature, "") : NULL;
}

struct inspection inspect_binary(const struct object *object)
{
    struct binary binary = {object, object_symbols(object)};
    struct inspection result = {
        .mechanism = "none", .runtime = "none", .reason = "it has no counters; " REBUILD};
    result.instrumented =
        llvm_inspect_binary(&binary, &result) || gcov_inspect_binary(&binary, &result);
    return result;
}
