/* The compiler options that profcc must understand. Any other passes through unread. */
#ifndef DRIVER_COMMAND_OPTIONS_H
#define DRIVER_COMMAND_OPTIONS_H

#include "base/text.h"

/* The linker option by which profcc knows that clang runs it as a linker. The real one's path
 * follows. */
#define LINKER_WRAPPER_OPTION "--profcc-linker="

#define UPDATE_OPTION "-fprofile-update="

enum syntax {
    SYNTAX_GNU,
    SYNTAX_CL
};

enum option_role {
    ROLE_NONE,  /* listed only because its value is the next word */
    ROLE_QUERY, /* the compiler answers and builds nothing */
    ROLE_NO_LINK,
    ROLE_ASSEMBLY,     /* stops at assembly text */
    ROLE_VIA_ASSEMBLY, /* goes by way of it */
    ROLE_OUTPUT,
    ROLE_LANGUAGE,    /* the language of the inputs that follow */
    ROLE_SOURCE,      /* its value is a source file */
    ROLE_ALL_SOURCE,  /* every input is a source file */
    ROLE_END,         /* every later word is an input */
    ROLE_LINKER_REST, /* every later word is the linker's */
    ROLE_TARGET,      /* decides the target or its ABI, so probes and the runtime need it too */
    ROLE_NO_HEADERS,  /* the system's headers are given by hand... */
    ROLE_HEADERS,     /* ...with these */
    ROLE_LINKER_CHOICE,
    ROLE_LINKER_WORD,
    ROLE_LINKER_WORDS, /* separated by commas */
    ROLE_LINKER_SCRIPT,
    ROLE_LIBRARY,
    ROLE_LIBRARY_FOLDER,
    ROLE_STATIC,
    ROLE_PARTIAL_LINK,
    ROLE_NO_LIBRARIES,
    ROLE_LTO,
    ROLE_NO_LTO,
    ROLE_BACKEND,  /* its value is an option of LLVM */
    ROLE_FRONTEND, /* its value is an option of clang's cc1 */
    ROLE_WRAPPED,  /* its value is an option in GNU syntax */
    ROLE_CONTINUOUS,
    ROLE_NO_CONTINUOUS,
    ROLE_COVERAGE, /* from here to ROLE_NO_MCDC, the instrumentation flags */
    ROLE_NO_COVERAGE,
    ROLE_GENERATE,
    ROLE_CONTEXT,
    ROLE_NO_GENERATE,
    ROLE_MAPPING,
    ROLE_NO_MAPPING,
    ROLE_ARCS,
    ROLE_NO_ARCS,
    ROLE_GCOV, /* --coverage, which no negation undoes */
    ROLE_COLD,
    ROLE_MCDC,
    ROLE_NO_MCDC,
    ROLE_USE,
    ROLE_NO_USE,
    ROLE_CORRECTION,
    ROLE_INFO_SECTION,
    ROLE_LOOP_MOTION,
    ROLE_ARCH, /* one of the processors of a universal binary */
    ROLE_SHARED,
    ROLE_SANITIZE,
    ROLE_NO_SANITIZE,
    ROLE_RUNTIME_LIBRARY,
    ROLE_PTHREAD,
    ROLE_UPDATE,
    ROLE_RECORD, /* the object is to hold the command */
    ROLE_PIC,
    ROLE_NO_PIC,
    ROLE_TLS_MODEL,
    ROLE_TLS_DIALECT,
    ROLE_NO_TLS, /* the code may run where there is no native thread-local storage */
};

enum option_form {
    FORM_FLAG = 1,     /* the name alone */
    FORM_JOINED = 2,   /* the value follows the name at once */
    FORM_EQUALS = 4,   /* name=value */
    FORM_SEPARATE = 8, /* the value is the next word */
    FORM_TWO = 16,     /* the next two words are values */
    FORM_THREE = 32,
    FORM_JOINED_AND_SEPARATE =
        64, /* anything may follow the name, and the value is the next word */
};

struct option {
    const char *name; /* less the leading "-" or "/" */
    unsigned forms;
    enum option_role role;
};

struct option_match {
    enum option_role role;
    const char *value; /* the part within the word, or NULL */
    size_t following;  /* how many later words are its values */
};

/* Sorted by name. The longest name that fits a word decides. */
const struct option *options_for(enum syntax syntax, size_t *count);

/* `word` starts with "-", or with "/" in cl syntax. Unknown options match as plain flags. */
struct option_match option_match(const char *word, enum syntax syntax);

#endif
