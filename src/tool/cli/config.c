#include "tool/cli/config.h"

#include "base/file.h"
#include "base/settings.h"
#include "tool/cli/verbs.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <string.h>

#define DEFAULT_NAME "profcc.yaml"

static void read_value(struct settings *reader, const yaml_node_t *node, enum data_option option,
                       struct list *values)
{
    static const char *const truths[] = {"false", "true", "no", "yes", "off", "on", NULL};
    if (!option_takes_value(option)) {
        if (settings_choice(reader, node, "value", truths) % 2)
            list_add(values, "");
        return;
    }
    const char *value = settings_text(reader, node);
    if (option_check(option, value))
        settings_complain(reader, node, option_check(option, value) + strlen("--"));
    list_add(values, value);
}

static void read_section(struct settings *reader, const yaml_node_t *node, const char *names,
                         struct list values[OPTION_COUNT])
{
    const char *keys[OPTION_COUNT + 1] = {0};
    const yaml_node_t *nodes[OPTION_COUNT] = {0};
    enum data_option options[OPTION_COUNT];
    size_t count = 0;
    for (enum data_option option = 0; option < OPTION_COUNT; option++) {
        if (option_is_among(option, names)) {
            options[count] = option;
            keys[count++] = option_name(option) + strlen("--");
        }
    }
    bool is_empty = !node || (node->type == YAML_SCALAR_NODE && !node->data.scalar.length);
    if (is_empty || !settings_keys(reader, node, keys, 0, nodes))
        return;
    for (size_t i = 0; i < count; i++) {
        const yaml_node_t *value = nodes[i];
        if (value && value->type == YAML_SEQUENCE_NODE &&
            option_is_among(options[i], "--binary --exclude --exclude-*-pattern --exclude-function "
                                        "--include --path-map --show")) {
            for (const yaml_node_item_t *item = value->data.sequence.items.start;
                 item < value->data.sequence.items.top; item++)
                read_value(reader, settings_node(reader, *item), options[i], &values[options[i]]);
        } else if (value) {
            read_value(reader, value, options[i], &values[options[i]]);
        }
    }
}

const char *config_add(struct arguments *arguments, const char *allowed, const char *file,
                       struct bytes yaml)
{
    static const char *const keys[] = {"version", "report", "run", NULL};
    static const char *const versions[] = {"1", NULL};
    enum {
        VERSION,
        REPORT,
        RUN,
        KEY_COUNT
    };
    const yaml_node_t *nodes[KEY_COUNT] = {0};
    struct list values[KEY_COUNT][OPTION_COUNT] = {0};
    struct settings reader = {.file = file};
    const yaml_node_t *root = settings_open(&reader, yaml, false, "'version: 1'");
    if (root && settings_keys(&reader, root, keys, 1, nodes)) {
        settings_choice(&reader, nodes[VERSION], "version", versions);
        read_section(&reader, nodes[REPORT], REPORT_OPTIONS, values[REPORT]);
        read_section(&reader, nodes[RUN], RUN_OPTIONS, values[RUN]);
    }
    struct list *own = values[text_equal(arguments->verb, "run") ? RUN : REPORT];
    if (argument(arguments, OPTION_DIFF) || argument(arguments, OPTION_DIFF_BASE) ||
        argument(arguments, OPTION_LINE))
        own[OPTION_DIFF] = own[OPTION_DIFF_BASE] = (struct list){0};
    if (argument(arguments, OPTION_ALL) || argument(arguments, OPTION_ONLY_RUN))
        own[OPTION_ALL] = own[OPTION_ONLY_RUN] = (struct list){0};
    if (argument(arguments, OPTION_NAME) || argument(arguments, OPTION_AUTO_NAME))
        own[OPTION_NAME] = own[OPTION_AUTO_NAME] = (struct list){0};
    bool prints_form = false;
    for (enum data_option option = 0; option < OPTION_COUNT; option++)
        prints_form |= option_is_among(option, FORM_OPTIONS) && argument(arguments, option) &&
                       is_standard_output(argument(arguments, option));
    if (prints_form || argument(arguments, OPTION_SHOW) || !text_equal(arguments->verb, "report"))
        own[OPTION_JSON] = (struct list){0};
    for (enum data_option option = 0; option < OPTION_COUNT; option++) {
        arguments->is_configured[option] =
            !arguments->values[option].count && option_is_among(option, allowed);
        if (arguments->is_configured[option])
            arguments->values[option] = own[option];
    }
    return settings_close(&reader);
}

void config_load(struct arguments *arguments, const char *allowed)
{
    const char *named = argument(arguments, OPTION_CONFIG);
    const char *path = named ? named : DEFAULT_NAME;
    struct bytes yaml;
    if (named && argument(arguments, OPTION_NO_CONFIG))
        fail("give --config or --no-config, not both");
    if (argument(arguments, OPTION_NO_CONFIG) || (!named && file_status(path).kind == FILE_MISSING))
        return;
    if (!file_read(path, SETTINGS_MAX_BYTES, &yaml))
        fail("cannot read %s: %s", path,
             errno == EFBIG ? text_format("it may have at most %d bytes", SETTINGS_MAX_BYTES)
                            : strerror(errno));
    const char *error = config_add(arguments, allowed, path, yaml);
    if (error)
        fail("%s", error);
}
