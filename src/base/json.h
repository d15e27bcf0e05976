/* What both programs need on top of cJSON. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/text.h"

#include <cJSON.h>

/* An empty object whose tree lives in the arena. */
cJSON *json_object(void);

/* NULL if the text is not JSON. The tree lives in the arena. */
cJSON *json_parse(const char *text);

/* A top-level object that starts with the version of profcc's JSON output. */
cJSON *json_document(void);

/* NULL becomes null. */
void json_add_text(cJSON *object, const char *key, const char *text);
void json_add_list(cJSON *object, const char *key, struct list list);

/* Appends an empty object to an array and returns it. */
cJSON *json_add_item(cJSON *array);

void json_print(const cJSON *value);

#endif
