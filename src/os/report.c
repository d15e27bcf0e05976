#include "os/report.h"

#include "format/hash.h"
#include "os/os.h"

struct pcc_reported **pcc_reported;

static bool is_news(const char *problem, int error)
{
    uint32_t hash = (uint32_t)hash_bytes((uint64_t)error, problem, pcc_length(problem)) | 1;
    struct pcc_reported *known = pcc_reported ? *pcc_reported : NULL;
    for (size_t i = 0; known && i < sizeof known->hashes / sizeof hash; i++) {
        uint32_t found = 0;
        if (__atomic_compare_exchange_n(&known->hashes[i], &found, hash, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return true;
        if (found == hash)
            return false;
    }
    return true;
}

void pcc_report(const char *path, const char *problem, int error, const char *outcome)
{
    static struct pcc_text line;
    if (!is_news(problem, error))
        return;
    pcc_text_set(&line, "profcc: ");
    pcc_text_add(&line, path);
    if (line.length > PCC_TEXT_BYTES / 2)
        pcc_text_cut(&line, PCC_TEXT_BYTES / 2);
    pcc_text_add(&line, ": ");
    pcc_text_add(&line, problem);
    if (error) {
        pcc_text_add(&line, ": ");
        pcc_add_error(&line, error);
    }
    pcc_text_add(&line, "; ");
    pcc_text_add(&line, outcome);
    pcc_text_add_char(&line, '\n');
    pcc_log(&line);
}
