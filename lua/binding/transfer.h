/* What passes between Lua states, ranks and runs: bytes, and nothing that points. */
#ifndef BINDING_TRANSFER_H
#define BINDING_TRANSFER_H

#include "binding.h"
#include "lib/cases/lookalikes.h"

#include <foschia/store.h>

/* Bytes that grow at their end. */
typedef struct buffer {
    char *start;
    size_t size, capacity;
    bool has_failed;
} buffer;

/* Pushes an owner of no bytes yet, which is closed when the calling C function returns. */
buffer *push_buffer_owner(lua_State *L);

/* Only the second raises a lack of memory, so that a library may call the first. */
void append_bytes(buffer *to, const void *added, size_t size);
void push_buffer(lua_State *L, const buffer *filled);

/* What is left to read of a string. */
typedef struct cursor {
    const char *at;
    size_t left;
} cursor;

/* Raises an error past the end. The result may be unaligned. */
const char *take_bytes(lua_State *L, cursor *from, size_t size);

/* As 32 hexadecimal digits. */
void push_key(lua_State *L, fos_key key);

/* Pushes an owner of blank ones. */
fos_thumbnail *push_thumbnails(lua_State *L, size_t count);

#endif
