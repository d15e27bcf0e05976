/* Build step: embed OUTPUT ROOT FILE... writes a C table of the files, named relative to ROOT. */
#include "format/hash.h"

#include <stdio.h>

static uint64_t digest;

static int write_array(FILE *output, int index, const char *path)
{
    FILE *input = fopen(path, "rb");
    if (!input) {
        perror(path);
        return 1;
    }
    fprintf(output, "static const unsigned char file%d[] = {", index);
    for (int byte, count = 0; (byte = getc(input)) != EOF; count++) {
        fprintf(output, "%s%d,", count % 32 ? "" : "\n", byte);
        digest = hash_number(digest, (uint64_t)byte);
    }
    fputs("0};\n", output);
    int failed = ferror(input);
    return fclose(input) != 0 || failed;
}

int main(int argc, char **argv)
{
    FILE *output = argc > 3 ? fopen(argv[1], "w") : NULL;
    if (!output) {
        perror("embed OUTPUT ROOT FILE...");
        return 1;
    }
    int failed = 0;
    fputs("#include \"driver/embedded.h\"\n", output);
    for (int i = 3; i < argc; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", argv[2], argv[i]);
        failed |= write_array(output, i, path);
    }
    fputs("const struct embedded_file embedded_files[] = {\n", output);
    for (int i = 3; i < argc; i++)
        fprintf(output, "{\"%s\", {file%d, sizeof file%d - 1}},\n", argv[i], i, i);
    fprintf(output, "{0}};\nconst uint64_t embedded_digest = %lluU;\n", (unsigned long long)digest);
    return fclose(output) != 0 || failed;
}
