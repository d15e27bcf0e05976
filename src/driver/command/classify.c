#include "driver/command/classify.h"

#include "base/arena.h"
#include "base/path.h"

#include <string.h>

#define DEBUG_LEVELS                                                                               \
    "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf -gdwarf-? -gline-* -gmlt -glldb -gsce -gdbx -gfull -gused " \
    "-gmodules -gstabs* -gbtf -gctf* --debug --debug=*"

/* The stages that an input passes through, when no option stops the command early. */
enum stage {
    STAGE_COMPILE = 1,
    STAGE_LINK = 2
};

static const struct language {
    const char *extensions, *names;
    unsigned stages;
} languages[] = {
    {".s .S .sx .asm", "assembler*", STAGE_LINK},
    {".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc", "*-header*", STAGE_COMPILE},
    {".c .i .C .cc .CC .cp .cpp .CPP .cxx .CXX .c++ .C++ .ii .cppm .ccm .cxxm .c++m .pcm .m .mi "
     ".mm "
     ".M .mii .cu .hip .ll .bc .f .for .F .f9? .F9? .f0? .F0? .d .adb",
     "*", STAGE_COMPILE | STAGE_LINK},
};

struct scan {
    const struct command *command;
    struct job job;
    const char *language; /* of -x, or NULL */
    unsigned stages;      /* of all inputs together */
    bool query, no_link, no_headers, all_source, only_inputs, expects_backend;
    bool has_arch, says_static, ends_static;
    struct flag gcov;
    const char *linker_option; /* one whose value is the linker's next word, or NULL */
};

static void add_input(struct scan *scan, const char *path)
{
    const char *extension = path_extension(path);
    if (scan->job.syntax == SYNTAX_CL)
        extension = text_lower(extension);
    /* These are compiled for a device too, or have been instrumented already. */
    scan->job.lacks_tls |= scan->language ? text_matches_any(scan->language, "cuda* hip* ir")
                                          : text_matches_any(extension, ".cu .hip .ll .bc");
    scan->job.has_other_language |=
        scan->language ? !text_matches_any(scan->language, "c c-* c++* cpp* objective-* assembler*")
                       : text_matches_any(extension, ".f* .F* .d .adb");
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (scan->language ? text_matches_any(scan->language, languages[i].names)
                           : text_matches_any(extension, languages[i].extensions)) {
            scan->stages |= languages[i].stages;
            list_add(&scan->job.sources, path);
            return;
        }
    }
    scan->stages |= text_equal(path, "-") ? STAGE_COMPILE : STAGE_LINK;
    list_add(&scan->job.link_files, path);
}

static void read_linker_word(struct scan *scan, const char *word)
{
    struct job *job = &scan->job;
    scan->stages |= STAGE_LINK;
    if (scan->linker_option)
        word = text_format("%s%s", scan->linker_option, word);
    scan->linker_option = NULL;
    if (text_matches_any(word, "--library-path=* --library=*"))
        word = text_format("-%c%s", text_starts(word, "--library=") ? 'l' : 'L',
                           strchr(word, '=') + 1);
    if (text_matches_any(word, "-L --library-path -l --library"))
        scan->linker_option = text_matches_any(word, "-l --library") ? "-l" : "-L";
    else if (text_matches_any(word, "-r -i -Ur --relocatable"))
        job->partial_link = true;
    else if (text_matches_any(word, "--version -version --help"))
        scan->query = true;
    else if (text_matches_any(word, "-T* --script* -script* -dT --default-script*"))
        job->own_script = true;
    else if (text_matches_any(word, "-Bstatic -static -dn"))
        job->static_link = scan->ends_static = true;
    else if (text_matches_any(word, "-Bdynamic -dy -call_shared"))
        scan->ends_static = false;
    else if (text_matches_any(word, "-shared --shared -Bshareable"))
        job->shared_library = true;
    else if (text_matches(word, "-l?*"))
        list_add(&job->libraries, word + 2);
    else if (text_matches(word, "-L?*"))
        list_add(&job->library_folders, word + 2);
    else if (text_matches_any(word, "*.o *.a *.obj *.lib"))
        list_add(&job->link_files, word);
}

static void add_words(struct list *list, const struct command *command, struct span span)
{
    for (size_t i = 0; i < span.count; i++)
        list_add(list, command->words[span.start + i].text);
}

static void add_span(struct spans *spans, struct span span)
{
    *ARENA_PUSH(spans->items, spans->count) = span;
}

static void set_flag(struct flag *flag, bool on, struct span span)
{
    *flag = (struct flag){on ? CHOICE_ON : CHOICE_OFF, span.value, span.start};
}

static void read_profile_option(struct job *job, enum option_role role, struct span span)
{
    if (role >= ROLE_COVERAGE && role <= ROLE_NO_MCDC)
        add_span(&job->instrumentation_flags, span);
    switch (role) {
    case ROLE_CONTINUOUS:
    case ROLE_NO_CONTINUOUS:
        set_flag(&job->continuous, role == ROLE_CONTINUOUS, span);
        add_span(&job->own_flags, span);
        break;
    case ROLE_COVERAGE:
    case ROLE_NO_COVERAGE:
        set_flag(&job->coverage, role == ROLE_COVERAGE, span);
        break;
    case ROLE_NO_GENERATE:
        set_flag(&job->context, false, span);
        set_flag(&job->generate, false, span);
        break;
    case ROLE_GENERATE:
    case ROLE_CONTEXT:
        set_flag(role == ROLE_GENERATE ? &job->generate : &job->context, true, span);
        break;
    case ROLE_ARCS:
    case ROLE_NO_ARCS:
        set_flag(&job->arcs, role == ROLE_ARCS, span);
        break;
    case ROLE_MAPPING:
    case ROLE_NO_MAPPING:
        job->mapping = role == ROLE_MAPPING;
        break;
    case ROLE_MCDC:
    case ROLE_NO_MCDC:
        job->mcdc = role == ROLE_MCDC;
        break;
    case ROLE_USE:
    case ROLE_NO_USE:
        job->uses_profile = role == ROLE_USE;
        break;
    case ROLE_COLD:
        job->cold = true;
        break;
    case ROLE_CORRECTION:
        job->says_correction = true;
        break;
    case ROLE_LOOP_MOTION:
        job->loop_motion = true;
        break;
    case ROLE_INFO_SECTION:
        job->info_section = true;
        break;
    default:
        break;
    }
}

static void read_sanitizers(struct job *job, bool enabling, const char *value)
{
    struct list named = text_split(value, ',');
    struct list left = {0};
    for (size_t i = 0; i < job->sanitizers.count; i++)
        if (enabling ||
            (!list_contains(named, job->sanitizers.items[i]) && !list_contains(named, "all")))
            list_add(&left, job->sanitizers.items[i]);
    list_extend(&left, enabling ? named : (struct list){0});
    job->sanitizers = left;
}

static void read_code_option(struct job *job, enum option_role role, const char *value)
{
    job->writes_assembly |= role == ROLE_ASSEMBLY || role == ROLE_VIA_ASSEMBLY;
    job->pthread |= role == ROLE_PTHREAD;
    job->lacks_tls |= role == ROLE_NO_TLS;
    job->records_command |= role == ROLE_RECORD;
    job->names_runtimes |= role == ROLE_RUNTIME_LIBRARY || role == ROLE_SANITIZE;
    if (role == ROLE_PIC || role == ROLE_NO_PIC)
        job->pic = role == ROLE_PIC;
    else if (role == ROLE_UPDATE)
        job->update = value;
    else if (role == ROLE_TLS_MODEL)
        job->tls_model = value;
    else if (role == ROLE_TLS_DIALECT)
        job->tls_dialect = value;
    else if (role == ROLE_SANITIZE || role == ROLE_NO_SANITIZE)
        read_sanitizers(job, role == ROLE_SANITIZE, value);
}

static void read_link_option(struct scan *scan, enum option_role role, struct span span)
{
    struct job *job = &scan->job;
    switch (role) {
    case ROLE_LINKER_CHOICE:
        add_words(&job->linker_choice, scan->command, span);
        break;
    case ROLE_LINKER_WORD:
        read_linker_word(scan, span.value);
        break;
    case ROLE_LINKER_WORDS: {
        struct list words = text_split(span.value, ',');
        for (size_t i = 0; i < words.count; i++)
            read_linker_word(scan, words.items[i]);
        break;
    }
    case ROLE_LIBRARY:
        scan->stages |= STAGE_LINK;
        list_add(&job->libraries, span.value);
        break;
    case ROLE_LIBRARY_FOLDER:
        list_add(&job->library_folders, span.value);
        break;
    case ROLE_LTO:
    case ROLE_NO_LTO:
        job->lto = role == ROLE_LTO;
        break;
    default:
        job->own_script |= role == ROLE_LINKER_SCRIPT;
        job->static_link |= role == ROLE_STATIC;
        scan->says_static |= role == ROLE_STATIC;
        job->shared_library |= role == ROLE_SHARED;
        job->partial_link |= role == ROLE_PARTIAL_LINK;
        job->no_default_libraries |= role == ROLE_NO_LIBRARIES;
        break;
    }
}

/* "-Xclang -mllvm -Xclang OPTION" is another spelling of "-mllvm OPTION". */
static void read_frontend_option(struct scan *scan, struct span span)
{
    const char *name = text_after(span.value, "-fprofile-instrument-path=");
    if (name)
        scan->job.frontend_name = name;
    if (scan->expects_backend)
        add_span(&scan->job.backend_options,
                 (struct span){span.start - span.count, 2 * span.count, span.value});
    scan->expects_backend = text_equal(span.value, "-mllvm") && span.count == 2;
}

static void read_option(struct scan *scan, enum option_role role, struct span span)
{
    struct job *job = &scan->job;
    scan->query |= role == ROLE_QUERY;
    scan->no_link |= role == ROLE_NO_LINK || role == ROLE_ASSEMBLY;
    scan->all_source |= role == ROLE_ALL_SOURCE;
    scan->no_headers |= role == ROLE_NO_HEADERS;
    scan->expects_backend &= role == ROLE_FRONTEND;
    switch (role) {
    case ROLE_LANGUAGE:
        scan->language = text_equal(span.value, "none") ? NULL : span.value;
        break;
    case ROLE_OUTPUT:
        job->output = span.value;
        break;
    case ROLE_SOURCE:
        scan->stages |= STAGE_COMPILE | STAGE_LINK;
        break;
    case ROLE_GCOV:
        set_flag(&scan->gcov, true, span);
        read_profile_option(job, role, span);
        break;
    case ROLE_ARCH: /* clang answers questions about only one at a time */
        if (!scan->has_arch)
            add_words(&job->target_flags, scan->command, span);
        scan->has_arch = true;
        break;
    case ROLE_TARGET:
        add_words(&job->target_flags, scan->command, span);
        break;
    case ROLE_NO_HEADERS:
    case ROLE_HEADERS:
        add_words(&job->header_flags, scan->command, span);
        break;
    case ROLE_BACKEND:
        add_span(&job->backend_options, span);
        break;
    case ROLE_FRONTEND:
        read_frontend_option(scan, span);
        break;
    default:
        read_code_option(job, role, span.value);
        read_link_option(scan, role, span);
        read_profile_option(job, role, span);
        break;
    }
}

static struct option_match match_word(const char *word, enum syntax syntax)
{
    struct option_match match = option_match(word, syntax);
    if (match.role != ROLE_WRAPPED)
        return match;
    match = *match.value == '-' ? option_match(match.value, SYNTAX_GNU) : (struct option_match){0};
    return match.following ? (struct option_match){0} : match;
}

/* clang-cl takes a word that starts with "/" for a file if no option fits it. */
static bool is_input(const char *word, enum syntax syntax)
{
    if (syntax == SYNTAX_CL && *word == '/')
        return *path_extension(word) && !text_matches_any(word, "/F* /I* /D* /U* /T* /Y* /*:*") &&
               !option_match(word, syntax).value;
    return *word != '-' || !word[1];
}

/* Returns how many words it took. */
static size_t read_words(struct scan *scan, size_t index)
{
    const struct command *command = scan->command;
    struct job *job = &scan->job;
    const char *word = command->words[index].text;
    if (scan->only_inputs || is_input(word, job->syntax)) {
        if (*word)
            add_input(scan, word);
        return 1;
    }
    struct option_match match = match_word(word, job->syntax);
    if (match.following >= command->count - index) {
        job->malformed = true;
        return command->count - index;
    }
    if (match.role == ROLE_END || match.role == ROLE_LINKER_REST) {
        job->options_end = index;
        scan->only_inputs = true;
        return match.role == ROLE_END ? 1 : command->count - index;
    }
    job->chooses_debug_level |= strchr("g-", word[1]) && text_matches_any(word, DEBUG_LEVELS);
    struct span span = {index, 1 + match.following,
                        match.following ? command->words[index + 1].text : match.value};
    read_option(scan, match.role, span);
    return span.count;
}

struct job classify(const struct command *command, enum syntax syntax)
{
    struct scan scan = {.command = command,
                        .job = {.syntax = syntax, .options_end = command->count}};
    for (size_t index = 0; index < command->count;)
        index += read_words(&scan, index);
    struct job *job = &scan.job;
    if (scan.all_source && scan.stages)
        scan.stages |= STAGE_COMPILE;
    job->compiles = !scan.query && scan.stages & STAGE_COMPILE;
    job->links = !scan.query && !scan.no_link && scan.stages & STAGE_LINK;
    if (scan.gcov.choice)
        job->arcs = scan.gcov;
    job->static_program = !job->shared_library && (scan.says_static || scan.ends_static);
    if (!scan.no_headers)
        job->header_flags = (struct list){0};
    return *job;
}

bool job_has_pgo(const struct job *job)
{
    return job->generate.choice == CHOICE_ON || job->context.choice == CHOICE_ON || job->cold;
}

bool job_has_llvm_flag(const struct job *job)
{
    return job_has_pgo(job) || job->coverage.choice == CHOICE_ON;
}

bool job_is_instrumented(const struct job *job)
{
    return job_has_llvm_flag(job) || job->arcs.choice == CHOICE_ON;
}

static const char *last_value(struct list arguments, const char *prefix)
{
    for (size_t i = arguments.count; i-- > 0;)
        if (text_starts(arguments.items[i], prefix))
            return arguments.items[i] + strlen(prefix);
    return NULL;
}

enum syntax classify_syntax(const char *compiler, struct list arguments)
{
    const char *mode = last_value(arguments, "--driver-mode=");
    bool cl = mode ? text_equal(mode, "cl")
                   : text_matches_any(path_program_name(compiler), "cl *clang-cl*");
    return cl ? SYNTAX_CL : SYNTAX_GNU;
}

enum quoting classify_quoting(enum syntax syntax, struct list arguments)
{
    const char *chosen = last_value(arguments, "--rsp-quoting=");
    bool windows = chosen ? text_equal(chosen, "windows") : syntax == SYNTAX_CL;
    return windows ? QUOTING_WINDOWS : QUOTING_GNU;
}
