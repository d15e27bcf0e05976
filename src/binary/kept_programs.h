/* rustdoc deletes the program of each documentation test, and with it the coverage mapping. So
 * under `profcc-data run`, the driver stands in for rustdoc, and keeps a copy beside the profiles.
 */
#ifndef BINARY_KEPT_PROGRAMS_H
#define BINARY_KEPT_PROGRAMS_H

#include "base/text.h"

#define KEPT_PROGRAMS_FOLDER "documentation-tests"
#define RUSTDOC_ALIAS "profcc-rustdoc"          /* a name for the driver in that folder */
#define RUSTDOC_VARIABLE "PROFCC_RUSTDOC"       /* the real one */
#define KEEPING_VARIABLE "PROFCC_KEEP_PROGRAMS" /* for a link: the folder of the profiles */

const char *kept_program_path(const char *profiles, struct bytes build_id);

/* A failure is no error, since a report names the program as missing. */
void kept_program_add(const char *profiles, const char *program);

#endif
