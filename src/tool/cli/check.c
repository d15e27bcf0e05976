#include "tool/cli/verbs.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "binary/bytes.h"
#include "binary/dependencies.h"
#include "tool/inspect/inspection.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The binary itself, and then its libraries. */
struct part {
    const char *name;
    const char *path; /* NULL if it was not found */
    struct object object;
    struct inspection inspection;
    struct list inherited_folders;
};

struct parts {
    struct part *items;
    size_t count;
};

static void add_folders(struct list *folders, const char *search, const char *origin)
{
    struct list items = text_split(search ? search : "", host.search_separator);
    for (size_t i = 0; i < items.count; i++) {
        const char *rest = text_after(items.items[i], "$ORIGIN");
        rest = rest ? rest : text_after(items.items[i], "${ORIGIN}");
        if (*items.items[i])
            list_add(folders, rest ? text_format("%s%s", origin, rest) : items.items[i]);
    }
}

static struct list system_folders(void)
{
    struct list folders = text_split("/usr/local/lib /lib64 /usr/lib64 /lib /usr/lib", ' ');
    struct list names = {0};
    folder_list("/usr/lib", &names);
    for (size_t i = 0; i < names.count; i++)
        if (text_matches(names.items[i], "*-linux-*"))
            list_add(&folders, path_join("/usr/lib", names.items[i]));
    return folders;
}

/* As the loader would, but without running anything of the program's. */
static struct part find_library(const struct part *user, const char *name, struct list folders)
{
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = strchr(name, '/') ? name : path_join(folders.items[i], name);
        struct bytes file;
        if (!file_map(path, &file))
            continue;
        struct object object = object_read(file);
        if (object_is_for_same_machine(&object, &user->object))
            return (struct part){.name = name, path_tidy(path), object, inspect_binary(&object)};
        file_unmap(file);
    }
    return (struct part){.name = name};
}

static bool is_listed(struct parts parts, const char *name)
{
    for (size_t i = 1; i < parts.count; i++)
        if (text_equal(parts.items[i].name, name))
            return true;
    return false;
}

static void add_libraries(struct parts *parts, struct part user)
{
    struct dependencies dependencies = object_dependencies(&user.object);
    const char *origin = path_folder(file_real_path(user.path));
    struct list inherited = {0};
    add_folders(&inherited, dependencies.inherited_path, origin);
    list_extend(&inherited, user.inherited_folders);
    struct list folders = {0};
    if (user.object.format == OBJECT_COFF) {
        list_add(&folders, origin);
        add_folders(&folders, process_variable("PATH"), origin);
    } else {
        list_extend(&folders, dependencies.own_path ? (struct list){0} : inherited);
        add_folders(&folders, process_variable("LD_LIBRARY_PATH"), origin);
        add_folders(&folders, dependencies.own_path, origin);
        list_extend(&folders, system_folders());
    }
    for (size_t i = 0; i < dependencies.libraries.count; i++) {
        if (is_listed(*parts, dependencies.libraries.items[i]))
            continue;
        struct part library = find_library(&user, dependencies.libraries.items[i], folders);
        library.inherited_folders = inherited;
        *ARENA_PUSH(parts->items, parts->count) = library;
    }
}

static struct part read_binary(const char *name)
{
    struct list on_path = programs_find(name);
    const char *path =
        file_status(name).kind == FILE_MISSING && on_path.count ? on_path.items[0] : name;
    struct bytes file;
    if (!file_map(path, &file))
        fail("cannot read %s: %s", name, errno == EINVAL ? "it is not a file" : strerror(errno));
    struct object object = object_read(file);
    if (!object.linked && bytes_little(file, 1, 3) != 0xfeedfa &&
        !bytes_start_with(file, "\xca\xfe"))
        fail("%s is %s", name,
             bytes_start_with(file, "#!")
                 ? "a script; check the program that it runs (libtool keeps that in .libs)"
                 : "neither a program nor a shared library");
    return (struct part){.name = name, path, object, inspect_binary(&object)};
}

static void describe(cJSON *item, const struct part *part)
{
    json_add_text(item, "name", part->name);
    json_add_text(item, "path", part->path);
    cJSON_AddBoolToObject(item, "instrumented", part->inspection.instrumented);
    cJSON_AddBoolToObject(item, "continuous", part->inspection.continuous);
    json_add_text(item, "mechanism", part->inspection.mechanism);
    json_add_text(item, "runtime", part->inspection.runtime);
    json_add_text(item, "threads", part->inspection.threads);
    json_add_text(item, "compiler", part->inspection.compiler);
    json_add_text(item, "writes", part->inspection.writes);
    json_add_text(item, "reason", part->path ? part->inspection.reason : "it was not found");
}

static void print_json(struct parts parts, bool survives)
{
    cJSON *document = json_document();
    cJSON_AddBoolToObject(document, "survives", survives);
    describe(document, &parts.items[0]);
    cJSON *libraries = cJSON_AddArrayToObject(document, "libraries");
    for (size_t i = 1; i < parts.count; i++)
        describe(json_add_item(libraries), &parts.items[i]);
    json_print(document);
}

static void print_part(const struct part *part)
{
    const struct inspection *facts = &part->inspection;
    printf("\n%s: %s\n  %s\n", terminal_cell(part->name, 0),
           facts->continuous ? terminal_paint(COLOUR_GREEN, "continuous")
                             : terminal_paint(COLOUR_RED, "not continuous"),
           facts->reason);
    if (!facts->instrumented)
        return;
    printf("  compiler:  %s\n  mechanism: %s\n  runtime:   %s\n", terminal_cell(facts->compiler, 0),
           facts->mechanism, facts->runtime);
    printf(
        "  threads:   %s\n",
        facts->threads
            ? facts->threads
            : "the file does not tell; profcc makes coverage atomic unless it is told otherwise");
    if (text_equal(facts->runtime, "none"))
        return;
    bool is_folder = facts->writes && !*path_base(facts->writes);
    printf("  writes:    %s%s, unless %s is set\n", is_folder ? "under " : "",
           facts->writes ? terminal_cell(facts->writes, 0) : "where its build said",
           facts->variable);
}

static void print_text(struct parts parts, bool survives)
{
    puts(survives ? "Yes: its counts will survive a kill." : "No: counts would be lost in a kill.");
    struct list plain = {0};
    struct list missing = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const struct part *part = &parts.items[i];
        if (!i || part->inspection.instrumented)
            print_part(part);
        else
            list_add(part->path ? &plain : &missing, terminal_cell(part->name, 0));
    }
    if (plain.count)
        printf("\nLibraries without counters: %s\n", list_join(plain, ", "));
    if (missing.count)
        printf("\nLibraries not found, so not checked: %s\n", list_join(missing, ", "));
}

int verb_check(const struct arguments *arguments)
{
    if (arguments->paths.count != 1)
        fail("name one program or shared library: profcc-data check BINARY");
    struct parts parts = {0};
    *ARENA_PUSH(parts.items, parts.count) = read_binary(arguments->paths.items[0]);
    bool any = false;
    bool all = true;
    for (size_t i = 0; i < parts.count; i++) {
        struct part part = parts.items[i];
        any |= part.inspection.instrumented;
        all &= part.inspection.continuous || !part.inspection.instrumented;
        if (part.path)
            add_libraries(&parts, part);
    }
    if (argument(arguments, OPTION_JSON))
        print_json(parts, any && all);
    else
        print_text(parts, any && all);
    return any && all ? 0 : STATUS_NO;
}
