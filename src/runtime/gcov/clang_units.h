/* The calls that clang's --coverage makes. They describe its object files as gcc 11 would. */
#ifndef RUNTIME_GCOV_CLANG_UNITS_H
#define RUNTIME_GCOV_CLANG_UNITS_H

#include <stdint.h>

/* Each object's constructor calls this. `write_out` calls the next five. */
void llvm_gcov_init(void (*write_out)(void), void (*reset)(void));

void llvm_gcda_start_file(const char *path, uint32_t version, uint32_t stamp);
void llvm_gcda_emit_function(uint32_t identity, uint32_t line_checksum, uint32_t graph_checksum);
void llvm_gcda_emit_arcs(uint32_t count, uint64_t *counters);
void llvm_gcda_summary_info(void);
void llvm_gcda_end_file(void);

/* Frees the descriptions. */
void pcc_clang_units_free(void);

#endif
