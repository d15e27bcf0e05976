/* What a compiler command asks for. Classifying reads the words alone: no files, no compiler. */
#ifndef DRIVER_COMMAND_CLASSIFY_H
#define DRIVER_COMMAND_CLASSIFY_H

#include "driver/command/command.h"
#include "driver/command/options.h"

enum choice {
    CHOICE_UNSAID,
    CHOICE_ON,
    CHOICE_OFF
};

/* The last occurrence of a flag or of its negation. */
struct flag {
    enum choice choice;
    const char *value; /* after its "=", or NULL */
    size_t index;      /* of its word */
};

struct span {
    size_t start, count;
    const char *value;
};

struct spans {
    struct span *items;
    size_t count;
};

struct job {
    enum syntax syntax;
    bool malformed; /* an option lacks its value */
    bool compiles;  /* some input is of a language that can be instrumented */
    bool links;
    size_t options_end; /* index of "--" or "/link", else the word count */

    struct flag continuous;
    struct flag coverage; /* -fprofile-instr-generate */
    struct flag generate; /* -fprofile-generate */
    struct flag context;  /* -fcs-profile-generate */
    struct flag arcs;     /* --coverage and -fprofile-arcs */
    bool mapping, mcdc, uses_profile, says_correction, info_section, loop_motion, lto;
    bool cold; /* -fprofile-generate-cold-function-coverage */
    bool chooses_debug_level;
    bool has_other_language; /* some source is for a compiler that lacks the options of C */
    bool pthread, pic, lacks_tls, writes_assembly, records_command;
    bool names_runtimes; /* clang-cl has other libraries of its own to name in an object */
    /* The values of -fprofile-update, -ftls-model and -mtls-dialect, and a profile name that goes
     * straight to clang's front end; or NULL. */
    const char *update, *tls_model, *tls_dialect, *frontend_name;
    const char *output; /* or NULL */
    struct list sanitizers;
    struct spans own_flags;             /* profcc's, which no compiler may see */
    struct spans instrumentation_flags; /* with their negations, and -fcoverage-mapping */
    struct spans backend_options;       /* -mllvm, however it is spelled */

    struct list target_flags, header_flags, linker_choice;
    struct list sources, link_files, libraries, library_folders;
    bool static_link; /* for some libraries at least */
    bool static_program, shared_library;
    bool partial_link, no_default_libraries, own_script;
};

/* cl syntax for a compiler named like clang-cl, or given --driver-mode=cl. */
enum syntax classify_syntax(const char *compiler, struct list arguments);
enum quoting classify_quoting(enum syntax syntax, struct list arguments);

struct job classify(const struct command *command, enum syntax syntax);

bool job_has_pgo(const struct job *job);
bool job_has_llvm_flag(const struct job *job);
bool job_is_instrumented(const struct job *job);

#endif
