/* Names of functions as their sources spell them. Results live in the arena. */
#ifndef TOOL_MODEL_DEMANGLE_H
#define TOOL_MODEL_DEMANGLE_H

/* The name itself, if it is not mangled. */
const char *demangle(const char *name);

/* The qualified name, without what differs between the instances of a template. */
const char *demangle_definition(const char *name);

#endif
