#include "runtime/gcov/paths.h"

#include "os/os.h"

static struct pcc_text first_folder, path_prefix;
static unsigned stripped_levels;
static bool has_patterns;

void pcc_paths_start(void)
{
    const char *strip = pcc_variable("GCOV_PREFIX_STRIP");
    while (strip && (*strip == ' ' || *strip == '+'))
        strip++;
    for (; strip && *strip >= '0' && *strip <= '9' && stripped_levels < PCC_TEXT_BYTES; strip++)
        stripped_levels = 10 * stripped_levels + (unsigned)(*strip - '0');
    pcc_absolute(&first_folder, "");
    const char *prefix = pcc_variable("GCOV_PREFIX");
    if (prefix && *prefix)
        pcc_absolute(&path_prefix, prefix);
    else if (stripped_levels)
        pcc_text_set(&path_prefix, first_folder.bytes);
}

/* With too few levels, the file's own name is left. */
static const char *strip_levels(const char *path)
{
    const char *rest = path;
    unsigned levels = stripped_levels;
    for (const char *at = path + pcc_is_separator(*path); *at && levels; at++) {
        if (pcc_is_separator(*at)) {
            rest = at;
            levels--;
        }
    }
    return rest;
}

/* Returns what follows "%q{NAME}", or NULL if the text does not start so. */
static const char *add_variable(struct pcc_text *path, const char *text)
{
    static struct pcc_text name;
    const char *at = pcc_after(text, "%q{");
    for (pcc_text_cut(&name, 0); at && *at && *at != '}'; at++)
        pcc_text_add_char(&name, *at);
    if (!at || !*at)
        return NULL;
    const char *value = pcc_variable(name.bytes);
    pcc_text_add(path, value ? value : "");
    return at + 1;
}

static void expand(struct pcc_text *path, const char *text)
{
    while (*text) {
        has_patterns |= *text == '%';
        if (*text != '%') {
            pcc_text_add_char(path, *text++);
        } else if (text[1] == 'p') {
            pcc_text_add_number(path, pcc_process_id(), 10, 1);
            text += 2;
        } else {
            const char *rest = add_variable(path, text);
            if (!rest)
                break; /* libgcov stops at the first that it does not know */
            text = rest;
        }
    }
    pcc_text_add(path, text);
}

const char *pcc_paths_resolve(const char *built)
{
    static struct pcc_text joined;
    static struct pcc_text expanded;
    static struct pcc_text path;
    const char *rest = strip_levels(built);
    pcc_text_set(&joined, path_prefix.bytes);
    if (joined.length) {
        rest += pcc_is_separator('\\') && *rest && rest[1] == ':' ? 2 : 0;
        rest += pcc_is_separator(*rest);
        if (!pcc_is_separator(joined.bytes[joined.length - 1]))
            pcc_text_add_char(&joined, '/');
    }
    pcc_text_add(&joined, rest);
    pcc_text_cut(&expanded, 0);
    expand(&expanded, joined.bytes);

    pcc_text_set(&joined, pcc_is_absolute(expanded.bytes) ? "" : first_folder.bytes);
    pcc_text_add(&joined, expanded.bytes);
    bool failed = pcc_absolute(&path, joined.bytes) != 0;
    return failed || path_prefix.overflow || expanded.overflow || joined.overflow ? "" : path.bytes;
}

bool pcc_paths_may_change(void)
{
    return has_patterns;
}
