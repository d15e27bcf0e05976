/* Files of settings in YAML, with errors that name their line. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include "base/text.h"

#include <yaml.h>

enum {
    SETTINGS_MAX_BYTES = 256 * 1024,
    SETTINGS_MAX_DEPTH = 8,
    SETTINGS_MAX_ALIASES = 1000
};

/* After the first error the calls go on with harmless values, so that no caller needs a way out. */
struct settings {
    const char *file;
    yaml_document_t document;
    bool is_loaded;
    const char *error;
};

/* The document's root, or NULL. `needs` says what an empty file lacks. */
const yaml_node_t *settings_open(struct settings *reader, struct bytes yaml, bool is_trusted,
                                 const char *needs);

/* Returns NULL, or "file:line: problem". */
const char *settings_close(struct settings *reader);

void settings_complain(struct settings *reader, const yaml_node_t *node, const char *problem);
const yaml_node_t *settings_node(struct settings *reader, int index);
const char *settings_text(struct settings *reader, const yaml_node_t *node);
bool settings_is_mapping(struct settings *reader, const yaml_node_t *node);

/* The index among `choices`, which end with NULL. Letter case does not matter. */
int settings_choice(struct settings *reader, const yaml_node_t *node, const char *what,
                    const char *const *choices);

/* Sets values[i] to the value of keys[i]. The first `required` keys must be present. */
bool settings_keys(struct settings *reader, const yaml_node_t *node, const char *const *keys,
                   size_t required, const yaml_node_t **values);

#endif
