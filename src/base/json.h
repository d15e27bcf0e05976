/* What both programs need on top of cJSON. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/text.h"

#include <cJSON.h>

/* An empty object whose tree lives in the arena. */
cJSON *json_object(void);

/* NULL if the text is not JSON. The tree lives in the arena. */
cJSON *json_parse(const char *text);

/* The first item of an object's array, or NULL; the others follow by `next`. */
const cJSON *json_first(const cJSON *object, const char *key);

/* "" if there is no such text. */
const char *json_text(const cJSON *object, const char *key);

/* 0 if the value is no number, and UINT64_MAX if it is negative or too large. */
uint64_t json_count(const cJSON *value);
uint64_t json_count_of(const cJSON *object, const char *key);

/* A top-level object that starts with the version of profcc's JSON output. */
cJSON *json_document(void);

/* NULL becomes null. */
void json_add_text(cJSON *object, const char *key, const char *text);
void json_add_count(cJSON *object, const char *key, uint64_t count);
void json_add_list(cJSON *object, const char *key, struct list list);

/* Appends an empty object to an array and returns it. */
cJSON *json_add_item(cJSON *array);

void json_print(const cJSON *value);

/* The same JSON, as UTF-8 with no control character. */
const char *json_for_terminal(const char *text);

#endif
