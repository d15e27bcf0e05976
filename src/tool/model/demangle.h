/* Names of functions as their sources spell them. Results live in the arena. */
#ifndef TOOL_MODEL_DEMANGLE_H
#define TOOL_MODEL_DEMANGLE_H

/* The name itself, if it is not mangled. */
const char *demangle(const char *name);

/* The qualified name, without what differs between the instances of a template. */
const char *demangle_definition(const char *name);

/* For an instance of a template or of a generic function: its name, with "<>" for each list of
 * arguments. NULL for any other name. */
const char *demangle_template(const char *name);

#endif
