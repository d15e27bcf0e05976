#include "driver/command/request.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "base/quote.h"
#include "binary/kept_programs.h"

#include <string.h>

static const struct {
    const char *word;
    enum action action;
} own_options[] = {
    {"--dry-run", ACTION_DRY_RUN},           {"--explain", ACTION_EXPLAIN},
    {"--list-targets", ACTION_LIST_TARGETS}, {"--print-link-flags", ACTION_LINK_FLAGS},
    {"--profcc-version", ACTION_VERSION},
};

static bool is_own_name(const char *word)
{
    return text_matches_any(path_program_name(word), "profcc profc++");
}

bool is_launcher_name(const char *word)
{
    return text_matches_any(path_program_name(word), "ccache sccache distcc icecc buildcache");
}

bool is_rust_name(const char *word)
{
    const char *name = path_program_name(word);
    return *word != '-' &&
           (text_matches_any(name, "rustc clippy-driver") ||
            (text_matches(name, "rustc-*") && !text_matches_any(name, "*.c *.c?? *.cc *.o *.a") &&
             programs_find(word).count));
}

bool is_compiler_name(const char *word)
{
    if (*word == '-' || *word == '@' || is_own_name(word) || is_launcher_name(word))
        return false;
    const char *name = path_program_name(word);
    const char *variant = strrchr(name, '-');
    size_t length = strlen(name);
    if (variant && text_matches_any(variant, "-posix -win32"))
        length = (size_t)(variant - name);
    while (length > 0 && strchr("0123456789.-", name[length - 1]))
        length--;
    name = text_copy(name, length);
    if (text_matches_any(name,
                         "cc c++ gcc g++ clang clang++ clang-cl *-cc *-c++ *-gcc *-g++ *-clang "
                         "*-clang++ *-clang-cl"))
        return true;
    /* Names such as mpicc count only if there is such a program, since an input could have one. */
    return text_matches_any(name, "*cc *c++ *cxx *clang *clang++ cl icx icpx") &&
           !strchr(name, '.') && programs_find(word).count > 0;
}

static bool take_own_option(struct request *request, const char *word)
{
    if (request->action == ACTION_RUN && !request->compiler && text_equal(word, "--help")) {
        request->action = ACTION_HELP;
        return true;
    }
    if (text_equal(word, "--json"))
        return request->json = true;
    for (size_t i = 0; i < COUNT_OF(own_options) && request->action == ACTION_RUN; i++) {
        if (text_equal(word, own_options[i].word)) {
            request->action = own_options[i].action;
            return true;
        }
    }
    return false;
}

static bool take_program(struct request *request, const char *word, bool *named)
{
    if (*named)
        return false;
    if (is_own_name(word) && *word != '-') { /* profcc as both launcher and compiler */
        request->cxx = text_ends(path_program_name(word), "++");
    } else if (!request->launcher && is_launcher_name(word) && *word != '-') {
        request->launcher = word;
    } else if (is_compiler_name(word) || is_rust_name(word)) {
        request->compiler = word;
        request->compiler_source = "the command line";
        *named = true;
    } else {
        return false;
    }
    return true;
}

/* The variable may hold a launcher and flags too, as CC often does. */
static void take_variable(struct request *request, const char *name)
{
    const char *value = process_variable(name);
    if (!value)
        return;
    request->compiler = value;
    request->compiler_source = name;
    struct list words = quote_split(value, host.windows_quoting ? QUOTING_WINDOWS : QUOTING_GNU);
    if (words.count < 2 || programs_find(value).count)
        return;
    size_t next = 0;
    if (is_launcher_name(words.items[0]))
        request->launcher = words.items[next++];
    request->compiler = words.items[next++];
    for (; next < words.count && request->action != ACTION_EXPLAIN; next++)
        list_add(&request->arguments, words.items[next]);
}

/* ccache's name-alike link, further along PATH than ours, would take ours for the compiler. */
static void unmask_launcher(struct request *request)
{
    struct list found = programs_find(request->compiler);
    const char *launcher = NULL;
    for (size_t i = 0; i < found.count; i++) {
        if (file_is_same(found.items[i], request->own_path))
            continue;
        const char *real = file_real_path(found.items[i]);
        if (is_launcher_name(real)) {
            if (!launcher)
                launcher = real;
        } else {
            request->launcher = launcher;
            request->compiler = found.items[i];
            return;
        }
    }
}

struct request request_parse(struct list words)
{
    const char *invoked = words.items[0];
    struct request request = {
        .cxx = text_ends(path_program_name(invoked), "++"),
        .own_path = process_own_path(invoked),
    };
    struct list rest = {words.items + 1, words.count - 1};
    request.rust_link = rust_link_take(&rest);
    if (request.rust_link) {
        request.compiler =
            is_own_name(request.rust_link->linker) ? NULL : request.rust_link->linker;
        request.compiler_source = "rustc's choice of linker";
        if (!request.compiler)
            take_variable(&request, "PROFCC_CC");
        list_extend(&request.arguments, rest);
        return request;
    }
    if (text_equal(path_program_name(invoked), RUSTDOC_ALIAS)) {
        request.profile_folder = path_folder(path_folder(invoked));
        request.compiler =
            process_variable(RUSTDOC_VARIABLE) ? process_variable(RUSTDOC_VARIABLE) : "rustdoc";
        request.compiler_source = "RUSTDOC";
        list_extend(&request.arguments, rest);
        return request;
    }
    if (is_compiler_name(path_base(invoked))) {
        request.compiler = path_base(invoked);
        request.compiler_source = "the name of the link to profcc";
    }
    size_t next = 1;
    bool named = false;
    /* rustc has an --explain and a --json of its own. */
    for (; next < words.count && !(named && is_rust_name(request.compiler)); next++)
        if (!take_own_option(&request, words.items[next]) &&
            !take_program(&request, words.items[next], &named))
            break;
    if (request.compiler && !named && !request.launcher)
        unmask_launcher(&request);
    if (!request.compiler)
        take_variable(&request, request.cxx ? "PROFCC_CXX" : "PROFCC_CC");
    for (; next < words.count; next++) {
        if (request.action != ACTION_RUN && text_equal(words.items[next], "--json"))
            request.json = true;
        else
            list_add(&request.arguments, words.items[next]);
    }
    if (request.json && request.action == ACTION_RUN)
        fail("--json goes with --explain, --list-targets, --dry-run or --print-link-flags");
    return request;
}

static const char *find_other_program(const char *name, const char *own_path)
{
    struct list found = programs_find(name);
    for (size_t i = 0; i < found.count; i++)
        if (!file_is_same(found.items[i], own_path))
            return found.items[i];
    return NULL;
}

const char *request_find_compiler(const struct request *request)
{
    if (request->compiler) {
        const char *found = find_other_program(request->compiler, request->own_path);
        if (!found && file_is_same(request->compiler, request->own_path))
            return find_other_program(path_base(request->compiler), request->own_path);
        return found;
    }
    const char *clang = find_other_program(request->cxx ? "clang++" : "clang", request->own_path);
    return clang ? clang : find_other_program(request->cxx ? "c++" : "cc", request->own_path);
}
