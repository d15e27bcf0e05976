#include "base/settings.h"

#include "base/message.h"

static void complain_at(struct settings *reader, size_t line, const char *problem)
{
    if (!reader->error)
        reader->error = text_format("%s:%zu: %s", reader->file, line + 1, problem);
}

void settings_complain(struct settings *reader, const yaml_node_t *node, const char *problem)
{
    complain_at(reader, node->start_mark.line, problem);
}

const yaml_node_t *settings_node(struct settings *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

const char *settings_text(struct settings *reader, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE && node->data.scalar.length > 0 && !reader->error)
        return text_copy((const char *)node->data.scalar.value, node->data.scalar.length);
    settings_complain(reader, node, "expected a word or a line of text here");
    return "";
}

int settings_choice(struct settings *reader, const yaml_node_t *node, const char *what,
                    const char *const *choices)
{
    const char *word = settings_text(reader, node);
    const char *lower = text_lower(word);
    struct list allowed = {0};
    for (int i = 0; choices[i]; i++) {
        if (text_equal(lower, text_lower(choices[i])))
            return i;
        list_add(&allowed, choices[i]);
    }
    settings_complain(
        reader, node,
        text_format("unknown %s '%.80s'; allowed: %s", what, word, list_join(allowed, ", ")));
    return 0;
}

bool settings_is_mapping(struct settings *reader, const yaml_node_t *node)
{
    if (node->type != YAML_MAPPING_NODE)
        settings_complain(reader, node, "expected 'key: value' pairs here");
    return !reader->error;
}

bool settings_keys(struct settings *reader, const yaml_node_t *node, const char *const *keys,
                   size_t required, const yaml_node_t **values)
{
    if (!settings_is_mapping(reader, node))
        return false;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && !reader->error; pair++) {
        const yaml_node_t *key = settings_node(reader, pair->key);
        int index = settings_choice(reader, key, "key", keys);
        if (values[index])
            settings_complain(reader, key, text_format("key '%s' is given twice", keys[index]));
        values[index] = settings_node(reader, pair->value);
    }
    for (size_t i = 0; i < required; i++) {
        if (!values[i]) {
            settings_complain(reader, node, text_format("key '%s' is missing", keys[i]));
            return false;
        }
    }
    return !reader->error;
}

static void start_parser(yaml_parser_t *parser, struct bytes yaml)
{
    if (!yaml_parser_initialize(parser))
        fail("out of memory");
    yaml_parser_set_input_string(parser, yaml.data, yaml.size);
}

/* libyaml's time grows with the square of the nesting, so look before loading. */
static void check_limits(struct settings *reader, struct bytes yaml)
{
    yaml_parser_t parser;
    start_parser(&parser, yaml);
    int depth = 0;
    int aliases = 0;
    int documents = 0;
    yaml_event_t event;
    while (!reader->error && yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
        depth += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        depth -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        aliases += event.type == YAML_ALIAS_EVENT;
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        size_t line = event.start_mark.line;
        if (depth > SETTINGS_MAX_DEPTH)
            complain_at(reader, line,
                        text_format("nested deeper than %d levels", SETTINGS_MAX_DEPTH));
        if (aliases > SETTINGS_MAX_ALIASES)
            complain_at(reader, line,
                        text_format("more than %d YAML aliases", SETTINGS_MAX_ALIASES));
        if (documents > 1)
            complain_at(reader, line, "this file is one YAML document, and a second starts here");
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
}

const yaml_node_t *settings_open(struct settings *reader, struct bytes yaml, bool is_trusted,
                                 const char *needs)
{
    yaml_parser_t parser;
    if (!is_trusted)
        check_limits(reader, yaml);
    if (reader->error)
        return NULL;
    start_parser(&parser, yaml);
    reader->is_loaded = yaml_parser_load(&parser, &reader->document);
    const yaml_node_t *root =
        reader->is_loaded ? yaml_document_get_root_node(&reader->document) : NULL;
    if (!reader->is_loaded)
        complain_at(reader, parser.problem_mark.line, text_format("not YAML: %s", parser.problem));
    else if (!root)
        complain_at(reader, 0, text_format("the file is empty; it needs %s", needs));
    yaml_parser_delete(&parser);
    return root;
}

const char *settings_close(struct settings *reader)
{
    if (reader->is_loaded)
        yaml_document_delete(&reader->document);
    return reader->error;
}
