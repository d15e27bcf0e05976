#include "tool/model/demangle.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#ifdef PROFCC_HAS_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

/* Of the C++ runtime library, whose header C cannot include. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* Rust's older scheme looks like C++'s, so it is tried first. */
static char *demangle_rust(const char *name)
{
#ifdef PROFCC_HAS_LIBIBERTY
    return text_matches_any(name, "_R* _ZN*17h*E*") ? rust_demangle(name, 0) : NULL;
#else
    (void)name;
    return NULL;
#endif
}

const char *demangle(const char *name)
{
    char *plain = demangle_rust(name);
    if (!plain && text_starts(name, "_Z"))
        plain = __cxa_demangle(name, NULL, NULL, NULL);
    if (plain)
        name = text_format("%s", plain);
    free(plain);
    return name;
}

const char *demangle_definition(const char *name)
{
    const char *plain = demangle(name);
    struct buffer kept = {0};
    int depth = 0;
    for (const char *at = plain; *at; at++) {
        size_t sign = text_starts(at, "operator") ? 8 + strspn(at + 8, "<>=- ") : 0;
        if (sign && !depth)
            buffer_add(&kept, at, sign);
        if (sign)
            at += sign - 1;
        else if (*at == '<' || *at == '(')
            depth++;
        else if (*at == '>' || *at == ')')
            depth--;
        else if (*at == ' ' && !depth && strchr(at, '(')) /* after a template's result */
            kept = (struct buffer){0};
        else if (!depth)
            buffer_add_char(&kept, *at);
    }
    /* Without a template, the parameters tell overloads apart. */
    return strchr(plain, '<') ? buffer_text(&kept) : plain;
}

/* Rust puts "<TYPE as TRAIT>" at the start of names that are not generic. */
const char *demangle_template(const char *name)
{
    if (!text_matches_any(name, "_Z*I* _R*I*"))
        return NULL;
    const char *plain = demangle(name);
    struct buffer kept = {0};
    int angles = 0;
    int parentheses = 0;
    for (const char *at = plain; *at; at++) {
        size_t sign = text_starts(at, "operator") ? 8 + strspn(at + 8, "<>=- ") : 0;
        if (text_starts(at, "(anonymous namespace)"))
            sign = strlen("(anonymous namespace)");
        if (text_starts(at, "operator()"))
            sign = strlen("operator()");
        if (text_starts(at, "->") || (text_starts(at, " as ") && name[1] == 'R'))
            sign = *at == '-' ? 2 : 4;
        bool is_kept = !angles && !parentheses;
        if (sign) {
            buffer_add(&kept, at, is_kept ? sign : 0);
            at += sign - 1;
        } else if (*at == '<' && at != plain && !parentheses) {
            buffer_add_text(&kept, angles++ ? "" : "<>");
        } else if (*at == '>' && angles && !parentheses) {
            angles--;
        } else if (*at == '(' || *at == ')') {
            parentheses += *at == '(' ? 1 : -1;
        } else if (is_kept && *at == ' ' && strchr(at, '(') && name[1] == 'Z' &&
                   !strstr(buffer_text(&kept), "operator")) {
            kept = (struct buffer){0}; /* that was its result */
        } else if (is_kept) {
            buffer_add_char(&kept, *at);
        }
    }
    return strstr(buffer_text(&kept), "<>") ? buffer_text(&kept) : NULL;
}
