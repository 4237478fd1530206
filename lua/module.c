/* foschia.native as a module, so that a stock Lua can `require "foschia"`. */
#include "binding/binding.h"
#include "places.h"

#define PLUGINS "foschia.Plugins"

static void release_registry(void *registry)
{
    fos_registry_close(registry);
}

FOS_API int luaopen_foschia_native(lua_State *L);

int luaopen_foschia_native(lua_State *L)
{
    /* Lua finalises in the reverse order of creation, so this outlives all that uses a plugin. */
    define_type(L, PLUGINS, NULL);
    void **registry = push_owner(L, PLUGINS, release_registry);
    luaL_ref(L, LUA_REGISTRYINDEX);
    fos_error error;
    *registry = open_standard_streams(&error) ? NULL : open_plugins(&error);
    if (!*registry)
        raise_error(L, &error);
    binding_attach(L, *registry);
    return binding_open(L);
}
