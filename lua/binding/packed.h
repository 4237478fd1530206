/* A packed list: booleans, whole numbers, numbers or texts in one block, which Lua reads as it does
 * a list and cannot change. It takes 1 to 8 bytes an item, or its text and 4, where Lua takes 16
 * and a string. It holds no pointers, so it passes between states and runs as its bytes. */
#ifndef BINDING_PACKED_H
#define BINDING_PACKED_H

#include "binding.h"

#define PACKED "foschia.Packed"

typedef enum item_kind { ABSENT, FLAG, INTEGER, NUMBER, STRING } item_kind;

typedef struct item {
    item_kind kind;
    union {
        lua_Integer whole; /* or a flag */
        double number;
        const char *text;
    };
    size_t length; /* of the text, which need not end in a NUL */
} item;

typedef struct packed packed;

/* Either kind of list, for as long as it is at its index of the stack. */
typedef struct any_list {
    lua_State *L;
    int index;
    const packed *packed; /* NULL for a table */
    size_t count;
} any_list;

any_list check_list(lua_State *L, int index);

/* From 0. Absent past the end, and for a value of any other type. A table may have gaps. */
item item_at(const any_list *from, size_t position);

/* Raises an error unless it is of either kind of number. */
double number_at(const any_list *from, size_t position);

/* Likewise unless it is from 1 to `bound`. Returns it from 0. */
size_t position_at(const any_list *from, size_t position, size_t bound);

/* A packed list of few different items holds each once, as a level, and a code for each position.
 * Returns the codes, or NULL for any other list. */
const uint8_t *codes_of(const any_list *from, size_t *levels);
item level_at(const any_list *from, size_t code);

/* The items of a packed list of numbers, or its levels if it has codes. NULL for any other. */
const double *doubles_of(const any_list *from);

/* The value at an index of the stack. */
item item_of(lua_State *L, int index);

/* Pushes a packed list of the items that a function gives, which it may ask for several times.
 * Returns false, and pushes nothing, unless all are of one kind that it can hold. */
bool push_packed(lua_State *L, size_t count, item (*give)(const void *from, size_t position),
                 const void *from);

/* The same, where `give` is asked only for each code, and not for each position. Every code below
 * `levels` occurs, and they first do so in order. */
bool push_packed_by_codes(lua_State *L, size_t count, const uint8_t *codes, size_t levels,
                          item (*give)(const void *from, size_t code), const void *from);

/* Pushes a packed list of the doubles that lie `stride` bytes apart. */
void push_packed_numbers(lua_State *L, const double *first, size_t stride, size_t count);

/* Pushes an owner of zeroed memory outside Lua's heap, which closing the owner frees at once. */
void *push_block(lua_State *L, const char *type, size_t size);

/* As push_memory, but freed as soon as the calling C function returns. */
void *push_scratch(lua_State *L, size_t count, size_t size);

/* Of the bytes of one's userdata. Raises an error if they could be none. */
void push_packed_copy(lua_State *L, const char *bytes, size_t size);

extern const luaL_Reg csv_functions[], matching_functions[], packed_functions[];

#endif
