/* A plugin's Lua file, in a state of its own that has no files, modules or clock. The file is
 * self-contained: its text travels as a parameter, and its hash stands for it in a model. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <foschia/plugin.h>

#include <lauxlib.h>
#include <lua.h>

/* The first member of a plugin's parameters. */
typedef struct script_source {
    const char *file, *code, *hash, *methods;
} script_source;

#define SCRIPT_PARAMS(about)                                                                       \
    FOS_PARAM(script_source, file, FOS_TYPE_TEXT, about, .role = FOS_ROLE_SCRIPT),                 \
        FOS_TEXT(script_source, code, "", "the file's text, filled in when the recipe loads",      \
                 .role = FOS_ROLE_CODE),                                                           \
        FOS_TEXT(script_source, hash, "",                                                          \
                 "the hash of that text, which is all that a model keeps of it",                   \
                 .role = FOS_ROLE_HASH),                                                           \
        FOS_TEXT(script_source, methods, "", "its words in a report, if the file returns any",     \
                 .role = FOS_ROLE_METHODS)

/* The first member of a plugin's state. */
typedef struct script {
    lua_State *L;
    const script_source *source;
    uint64_t seed;
} script;

/* Returns `size` zeroed bytes that start with a script, whose stack holds the compiled file. */
void *script_open(size_t size, const script_source *source, uint64_t seed, fos_error *error);
void script_close(void *self);
void *script_of(lua_State *L);

/* Calls `step` with a copy of the stack, and adds its results to the stack. An error starts with a
 * line of the file if one was running. */
int script_call(script *self, lua_CFunction step, fos_error *error);

/* Runs the compiled file at index 1, with fresh globals and random stream. Pushes its result. */
void script_run_file(lua_State *L);

/* A plugin's `check`. It compiles the text and never runs it. */
int script_check(const void *params, fos_error *error);

#endif
