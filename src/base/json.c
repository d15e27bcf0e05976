#include "base/json.h"

#include "base/arena.h"

#include <stdio.h>
#include <string.h>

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

const cJSON *json_first(const cJSON *object, const char *key)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(object, key);
    return array ? array->child : NULL;
}

const char *json_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

uint64_t json_count(const cJSON *value)
{
    double number = cJSON_IsNumber(value) ? cJSON_GetNumberValue(value) : 0;
    return number >= 0 && number < (double)INT64_MAX ? (uint64_t)number : UINT64_MAX;
}

uint64_t json_count_of(const cJSON *object, const char *key)
{
    return json_count(cJSON_GetObjectItemCaseSensitive(object, key));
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

void json_add_count(cJSON *object, const char *key, uint64_t count)
{
    cJSON_AddNumberToObject(object, key, (double)count);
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
    puts(json_for_terminal(cJSON_Print(value)));
}

/* cJSON escapes only the control characters of ASCII. */
const char *json_for_terminal(const char *text)
{
    struct buffer escaped = {0};
    for (text = text_as_utf8(text); *text;) {
        size_t plain = strcspn(text, "\x7f\xc2");
        buffer_add(&escaped, text, plain);
        text += plain;
        bool is_pair = *text == '\xc2';
        unsigned char code = (unsigned char)text[is_pair];
        if (code)
            buffer_add_text(&escaped,
                            code < 0xa0 ? text_format("\\u%04x", code) : text_copy(text, 2));
        text += is_pair + (code != 0);
    }
    return buffer_text(&escaped);
}
