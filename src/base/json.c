#include "base/json.h"

#include "base/arena.h"

#include <stdio.h>

enum {
    JSON_FORMAT_VERSION = 1
};

static void *allocate(size_t size)
{
    return arena_allocate(size, 1);
}

static void leave_to_arena(void *memory)
{
    (void)memory;
}

static void use_arena(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, leave_to_arena});
}

cJSON *json_object(void)
{
    use_arena();
    return cJSON_CreateObject();
}

cJSON *json_parse(const char *text)
{
    use_arena();
    return cJSON_Parse(text);
}

cJSON *json_document(void)
{
    cJSON *document = json_object();
    cJSON_AddNumberToObject(document, "version", JSON_FORMAT_VERSION);
    return document;
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_list(cJSON *object, const char *key, struct list list)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < list.count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(list.items[i]));
}

cJSON *json_add_item(cJSON *array)
{
    cJSON *item = json_object();
    cJSON_AddItemToArray(array, item);
    return item;
}

void json_print(const cJSON *value)
{
    puts(cJSON_Print(value));
}
