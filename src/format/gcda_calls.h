/* A record of profcc's own in a .gcda of clang's, after the functions: the calls that one module's
 * runs have left in the unit. Other readers skip it. docs/formats.md describes it. */
#ifndef FORMAT_GCDA_CALLS_H
#define FORMAT_GCDA_CALLS_H

#include "format/gcda.h"

#define ANY_FUNCTION UINT32_MAX

enum {
    GCDA_CALLS_VERSION = 1,
    BUILD_DIGITS = 16, /* the start of the module's build id, in hexadecimal */
    MOST_GCDA_CALLS = 1 << 14
};

struct gcda_call {
    uint32_t function; /* the identity of the one whose counter is raised nearest to the call */
    uint64_t key;      /* as call_key makes it; 0 for calls whose place is lost */
    int64_t count;
};

struct gcda_calls {
    bool has_gaps;
    const char *build; /* not terminated */
    const char *module;
    const unsigned char *items;
    size_t count;
};

/* False if the record is damaged, or of a later version. */
bool pcc_gcda_calls_read(const struct gcov_record *record, struct gcda_calls *calls);
struct gcda_call pcc_gcda_call(const struct gcda_calls *calls, size_t index);
void pcc_gcda_set_call_count(const struct gcda_calls *calls, size_t index, int64_t count);

/* Opens a record, whose items follow. */
void pcc_gcda_open_calls(struct gcda_writer *writer, const struct gcda_calls *calls);
void pcc_gcda_add_call(struct gcda_writer *writer, struct gcda_call call);

/* Finds a module's record in the rest of a file. */
bool pcc_gcda_find_calls(struct gcov_reader rest, const char *module, struct gcda_calls *calls);

/* Writes what libgcov would, on adding the run in `newer` to the file `older`, and then the sum of
 * their calls. An address means nothing once its module has been linked anew, so the older file's
 * calls lose their places then. The result is no larger than both together. False if they are not
 * whole files of the same functions. */
bool pcc_gcda_merge(struct gcda_writer *writer, struct gcov_reader newer, struct gcov_reader older);

#endif
