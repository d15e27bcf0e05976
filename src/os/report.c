#include "os/report.h"

#include "os/os.h"

void pcc_report(const char *path, const char *problem, int error, const char *outcome)
{
    static struct pcc_text line;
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
