/* The sections in which compilers put counters and their descriptions. */
#ifndef FORMAT_SECTIONS_H
#define FORMAT_SECTIONS_H

/* clang's, in ELF and Mach-O. */
#define ELF_RECORDS "__llvm_prf_data"
#define ELF_COUNTERS "__llvm_prf_cnts"
#define ELF_BITMAP "__llvm_prf_bits"
#define ELF_NAMES "__llvm_prf_names"
#define ELF_VTABLES "__llvm_prf_vtab"
#define ELF_VTABLE_NAMES "__llvm_prf_vns"
#define ELF_COVERAGE_UNITS "__llvm_covmap"
#define ELF_COVERAGE_FUNCTIONS "__llvm_covfun"
#define ELF_CORRELATED_RECORDS "__llvm_covdata"

/* Appended to one of those, the name of the section of ours that starts the page after it. */
#define ELF_FENCE "0"

/* clang's, in COFF. An object adds COFF_MIDDLE, and the linker sorts by that and then drops it. */
#define COFF_RECORDS ".lprfd"
#define COFF_COUNTERS ".lprfc"
#define COFF_BITMAP ".lprfb"
#define COFF_NAMES ".lprfn"
#define COFF_COVERAGE_UNITS ".lcovmap"
#define COFF_COVERAGE_FUNCTIONS ".lcovfun"
#define COFF_CORRELATED_RECORDS ".lcovd"
#define COFF_MIDDLE "$M"
#define COFF_PROFILE_PATTERNS ".lprf*" COFF_MIDDLE " .lcov*" COFF_MIDDLE

/* Under -fdata-sections, gcc's are GCOV_COUNTERS and a digit, and those of clang's --coverage start
 * with CLANG_GCOV_COUNTERS. By name, our two markers sort just before and just after them all. */
#define GCOV_COUNTERS ".bss.__gcov"
#define GCOV_LARGE_COUNTERS ".lbss.__gcov"
#define GCOV_START_MARKER GCOV_COUNTERS ".start"
#define CLANG_GCOV_COUNTERS ".bss.__llvm_gcov_ctr"
#define GCOV_END_MARKER ".bss.__llvm_gcov_end"

#endif
