/* Build step: embed OUTPUT DEPFILE ROOT writes the C table of driver/storage/embedded.h. It holds
 * the target table, the list of the runtime's sources, those sources, and every header of the
 * project that they include. DEPFILE gets their names, for the build system. */
#include "format/hash.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILES = 256,
    NAME_BYTES = 256,
    FILE_BYTES = 1 << 20
};

static char names[MAX_FILES][NAME_BYTES] = {"data/targets.yaml", "src/runtime/sources.txt"};
static int name_count = 2;

static _Noreturn void stop(const char *path)
{
    perror(path);
    exit(1);
}

/* `name` is as an #include spells it. */
static void add_name(const char *name)
{
    if (name_count == MAX_FILES)
        stop("too many files to embed");
    bool public = strncmp(name, "profcc/", strlen("profcc/")) == 0;
    snprintf(names[name_count], NAME_BYTES, "%s/%s", public ? "include" : "src", name);
    int first = 0;
    while (strcmp(names[first], names[name_count]) != 0)
        first++;
    name_count += first == name_count;
}

static void add_sources(char *list)
{
    for (const char *word = strtok(list, " \r\n"); word; word = strtok(NULL, " \r\n"))
        if (strchr(word, '/'))
            add_name(word);
}

static void add_headers(char *source)
{
    static const char directive[] = "#include \"";
    for (char *line = strtok(source, "\n"); line; line = strtok(NULL, "\n")) {
        if (strncmp(line, directive, strlen(directive)) != 0)
            continue;
        char *name = line + strlen(directive);
        name[strcspn(name, "\"")] = '\0';
        add_name(name);
    }
}

static size_t read_file(const char *path, char content[FILE_BYTES])
{
    FILE *input = fopen(path, "rb");
    if (!input)
        stop(path);
    size_t size = fread(content, 1, FILE_BYTES - 1, input);
    if (!feof(input))
        stop(path);
    fclose(input);
    content[size] = '\0';
    return size;
}

static void write_array(FILE *output, int index, const char *content, size_t size)
{
    fprintf(output, "static const unsigned char file%d[] = {", index);
    for (size_t i = 0; i < size; i++)
        fprintf(output, "%s%d,", i % 32 ? "" : "\n", (unsigned char)content[i]);
    fputs("0};\n", output);
}

static void write_dependency(FILE *depfile, const char *path)
{
    for (fputc(' ', depfile); *path; path++)
        fprintf(depfile, "%s%c", strchr(" #", *path) ? "\\" : "", *path);
}

/* embed --each OUTPUT FILE...: defines embedded_texts, with a string for each file, and then NULL.
 */
static int embed_each(const char *path, char **files, int count, char content[FILE_BYTES])
{
    FILE *output = fopen(path, "w");
    if (!output)
        stop(path);
    for (int i = 0; i < count; i++)
        write_array(output, i, content, read_file(files[i], content));
    fputs("const unsigned char *const embedded_texts[] = {", output);
    for (int i = 0; i < count; i++)
        fprintf(output, "file%d,", i);
    fputs("0};\n", output);
    return fclose(output) != 0;
}

int main(int argc, char **argv)
{
    static char content[FILE_BYTES];
    if (argc > 2 && strcmp(argv[1], "--each") == 0)
        return embed_each(argv[2], argv + 3, argc - 3, content);
    FILE *output = argc == 4 ? fopen(argv[1], "w") : NULL;
    FILE *depfile = output ? fopen(argv[2], "w") : NULL;
    if (!depfile)
        stop("embed OUTPUT DEPFILE ROOT");
    fputs("#include \"driver/storage/embedded.h\"\n", output);
    fprintf(depfile, "%s:", argv[1]);
    uint64_t digest = 0;
    for (int i = 0; i < name_count; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%.*s", argv[3], NAME_BYTES, names[i]);
        size_t size = read_file(path, content);
        digest = hash_bytes(digest, content, size);
        write_array(output, i, content, size);
        write_dependency(depfile, path);
        (i == 1 ? add_sources : add_headers)(content);
    }
    fputs("const struct embedded_file embedded_files[] = {\n", output);
    for (int i = 0; i < name_count; i++)
        fprintf(output, "{\"%s\", {file%d, sizeof file%d - 1}},\n", names[i], i, i);
    fprintf(output, "{0}};\nconst uint64_t embedded_digest = %lluU;\n", (unsigned long long)digest);
    fputc('\n', depfile);
    return (fclose(output) != 0) | (fclose(depfile) != 0);
}
