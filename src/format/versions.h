/* The compilers whose formats profcc knows. */
#ifndef FORMAT_VERSIONS_H
#define FORMAT_VERSIONS_H

#define CLANG_OLDEST 13
#define CLANG_NEWEST 23
#define GCC_OLDEST 11
#define GCC_NEWEST 16

#define VERSION_TEXT(number) #number
#define VERSION_RANGE(oldest, newest) VERSION_TEXT(oldest) " to " VERSION_TEXT(newest)
#define KNOWN_CLANGS "clang " VERSION_RANGE(CLANG_OLDEST, CLANG_NEWEST)
#define KNOWN_GCCS "gcc " VERSION_RANGE(GCC_OLDEST, GCC_NEWEST)

/* The formats of LLVM's raw profile. */
enum {
    PROFRAW_OLDEST = 7,
    PROFRAW_NEWEST = 11
};

/* The versions of LLVM's coverage mapping, as its headers number them. */
enum {
    MAPPING_OLDEST = 5,
    MAPPING_NEWEST = 6
};

/* The first clang to write a format. After the newest, the first clang that profcc does not know.
 */
static inline int profraw_first_clang(int format)
{
    static const int first[] = {CLANG_OLDEST, 14, 18, 19, 23, CLANG_NEWEST + 1};
    return first[format - PROFRAW_OLDEST];
}

/* The format of an LLVM that profcc knows. */
static inline int profraw_format_of(int major)
{
    int format = PROFRAW_NEWEST;
    while (format > PROFRAW_OLDEST && profraw_first_clang(format) > major)
        format--;
    return format;
}

#endif
