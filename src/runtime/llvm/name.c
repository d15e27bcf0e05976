#include "runtime/llvm/name.h"

#include "os/os.h"
#include "os/report.h"
#include "runtime/llvm/layout.h"
#include "runtime/process/module.h"

static void add_literally(struct pcc_text *pattern, const char *text)
{
    for (; *text; text++) {
        if (*text == '%')
            pcc_text_add_char(pattern, '%');
        pcc_text_add_char(pattern, *text);
    }
}

/* Expands one specifier that is the same for every process. Returns NULL, or what is wrong. */
static const char *add_specifier(struct pcc_name *name, struct pcc_text *out, char letter,
                                 unsigned number)
{
    const char *folder;
    switch (letter) {
    case 'c':
        name->says_continuous = true;
        break;
    case 'm':
        if (name->pool)
            return "the name has %m twice";
        name->pool = number && number < MAX_WRITERS ? number : MAX_WRITERS;
        name->accumulates = true;
        pcc_text_add(out, "%m");
        break;
    case 'p':
        name->accumulates = true; /* process ids recur, above all in containers */
        name->has_process = true;
        pcc_text_add(out, "%p");
        break;
    case 'h':
        pcc_add_host_name(out);
        break;
    case 't':
        folder = pcc_variable("TMPDIR");
        if (!folder)
            return "the name has %t, but TMPDIR is not set";
        add_literally(out, folder);
        break;
    case 'b':
        if (!pcc_module.build_id_size)
            return "the name has %b, but the module has no build id";
        for (size_t i = 0; i < pcc_module.build_id_size; i++)
            pcc_text_add_number(out, pcc_module.build_id[i], 16, 2);
        break;
    default: /* vanishes, as with LLVM's runtime */
        break;
    }
    return NULL;
}

static const char *reduce(struct pcc_name *name, const char *pattern, bool explicit_build,
                          struct pcc_text *out)
{
    name->pool = 0;
    name->accumulates = name->says_continuous = name->has_process = false;
    pcc_text_cut(out, 0);
    while (*pattern) {
        if (*pattern != '%') {
            pcc_text_add_char(out, *pattern++);
            continue;
        }
        unsigned number = 0;
        const char *letter = ++pattern;
        for (; *letter >= '0' && *letter <= '9'; letter++)
            if (number <= MAX_WRITERS)
                number = 10 * number + (unsigned)(*letter - '0');
        if (*letter == 'm')
            pattern = letter;
        /* LLVM's runtime puts a slash after %t. In the middle of a name that was asked to be
         * continuous, profcc does not. */
        bool is_folder = *pattern == 't' && (!explicit_build || !out->length);
        const char *problem = *pattern ? add_specifier(name, out, *pattern++, number) : NULL;
        if (problem)
            return problem;
        if (is_folder && !pcc_is_separator(*pattern))
            pcc_text_add_char(out, '/');
    }
    if (out->overflow)
        return "the name is too long";
    return out->bytes[pcc_base_offset(out->bytes)] ? NULL : "the name has no file part";
}

void pcc_name_parse(struct pcc_name *name, const char *pattern, bool explicit_build)
{
    static struct pcc_text given;
    static struct pcc_text reduced;
    pcc_text_set(&given, pattern); /* it may be a variable's text, which %t would overwrite */
    const char *problem = given.overflow ? "the name is too long"
                                         : reduce(name, given.bytes, explicit_build, &reduced);
    if (problem) {
        pcc_report(given.bytes, problem, 0, "using default.profraw");
        reduce(name, "default.profraw", explicit_build, &reduced);
    }
    /* Anchor it now, since the program may change folder before it forks. */
    pcc_text_cut(&name->pattern, 0);
    if (pcc_is_absolute(reduced.bytes) || pcc_absolute(&name->anchor, "") != 0)
        pcc_text_cut(&name->anchor, 0);
    add_literally(&name->pattern, name->anchor.bytes);
    const char *rest = pcc_after(reduced.bytes, "./");
    pcc_text_add(&name->pattern, rest && name->anchor.length ? rest : reduced.bytes);
}

void pcc_name_literal(struct pcc_name *name, const char *path)
{
    name->pool = 0;
    name->accumulates = true;
    name->says_continuous = name->has_process = false;
    pcc_text_cut(&name->anchor, 0);
    pcc_text_cut(&name->pattern, 0);
    add_literally(&name->pattern, path);
}

void pcc_name_expand(const struct pcc_name *name, unsigned index, struct pcc_text *path)
{
    const char *pattern = name->pattern.bytes;
    size_t extension = name->pattern.length;
    for (size_t i = pcc_base_offset(pattern) + 1; i < name->pattern.length; i++)
        if (pattern[i] == '.')
            extension = i;
    pcc_text_cut(path, 0);
    for (size_t i = 0;; i++) {
        if (i == extension && index && !name->pool) {
            pcc_text_add_char(path, '.');
            pcc_text_add_number(path, index, 10, 1);
        }
        if (!pattern[i])
            break;
        bool specifier = pattern[i] == '%' && pattern[i + 1];
        i += specifier;
        if (!specifier || pattern[i] == '%') {
            pcc_text_add_char(path, pattern[i]);
        } else if (pattern[i] == 'p') {
            pcc_text_add_number(path, name->process ? name->process : pcc_process_id(), 10, 1);
        } else {
            pcc_text_add_number(path, pcc_image.signature, 10, 1);
            pcc_text_add_char(path, '_');
            pcc_text_add_number(path, index, 10, 1);
        }
    }
    path->overflow |= name->pattern.overflow;
    if (!name->pool)
        pcc_follow_links(path);
}
