#include "tool/system/patterns.h"

#include "base/heap.h"

#include <regex.h>

struct pattern {
    regex_t compiled;
};

/* Patterns that were written for gcovr have these. */
static const char *from_python(const char *expression)
{
    static const char *const spellings[][3] = {{"\\d", "[0-9]", "0-9"},
                                               {"\\s", "[[:space:]]", "[:space:]"},
                                               {"\\w", "[[:alnum:]_]", "[:alnum:]_"},
                                               {"\\t", "\t", "\t"},
                                               {"(?:", "(", "(?:"},
                                               {"*?", "*", "*?"},
                                               {"+?", "+", "+?"}};
    struct buffer result = {0};
    bool is_in_set = false;
    for (const char *at = expression; *at;) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) && !text_starts(at, spellings[i][0]))
            i++;
        size_t length = i < COUNT_OF(spellings) ? text_bytes(spellings[i][0]).size
                                                : 1 + (size_t)(*at == '\\' && at[1]);
        if (i < COUNT_OF(spellings))
            buffer_add_text(&result, spellings[i][1 + is_in_set]);
        else
            buffer_add(&result, at, length);
        if (*at == '[' || *at == ']')
            is_in_set = *at == '[';
        at += length;
    }
    return buffer_text(&result);
}

const struct pattern *pattern_compile(const char *expression)
{
    struct pattern *pattern = heap_resize(NULL, 1, sizeof *pattern);
    int error = regcomp(&pattern->compiled, text_format("^(%s)", from_python(expression)),
                        REG_EXTENDED | REG_NOSUB);
    char cause[256];
    if (error) {
        regerror(error, &pattern->compiled, cause, sizeof cause);
        fail("'%s' is no regular expression: %s", expression, cause);
    }
    return pattern;
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    return regexec(&pattern->compiled, text, 0, NULL, 0) == 0;
}
