#include "tool/model/demangle.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Of the C++ runtime library, whose header C cannot include. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *demangle(const char *name)
{
    char *plain = text_starts(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    name = plain ? text_format("%s", plain) : name;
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
