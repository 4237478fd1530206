/* What Lua's own library lacks: a clock, durable files, locks, hashes, Unicode, the kernel's random
 * streams and two special functions. */
#include "transfer.h"

#include <foschia/activity.h>
#include <foschia/random.h>
#include <foschia/reader.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utf8proc.h>
#include <xxhash.h>

static int now(lua_State *L)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    lua_pushnumber(L, (double)time.tv_sec + 1e-9 * (double)time.tv_nsec);
    return 1;
}

static FILE *check_file(lua_State *L)
{
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    luaL_argcheck(L, stream->closef, 1, "already closed");
    return stream->f;
}

static int is_terminal(lua_State *L)
{
    int file = fileno(check_file(L));
    struct winsize size = {0};
    lua_pushboolean(L, isatty(file));
    if (ioctl(file, TIOCGWINSZ, &size) || !size.ws_col)
        return 1;
    lua_pushinteger(L, size.ws_col);
    return 2;
}

static int count_lines(lua_State *L)
{
    static _Atomic lua_Integer lines; /* every thread's Lua state writes to one terminal */
    lua_Integer added = luaL_checkinteger(L, 1);
    lua_pushinteger(L, atomic_fetch_add(&lines, added) + added);
    return 1;
}

static int width(lua_State *L)
{
    size_t size;
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)luaL_checklstring(L, 1, &size);
    lua_Integer columns = 0;
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t point;
        utf8proc_ssize_t bytes = utf8proc_iterate(text + at, (utf8proc_ssize_t)(size - at), &point);
        columns += bytes > 0 ? utf8proc_charwidth(point) : 1;
        at += bytes > 0 ? (size_t)bytes : 1;
    }
    lua_pushinteger(L, columns);
    return 1;
}

static int sync_file(lua_State *L)
{
    FILE *file = check_file(L);
    return luaL_fileresult(L, fflush(file) == 0 && fsync(fileno(file)) == 0, NULL);
}

/* A record lock, since NFS honours it. It belongs to the open file and not to the process, so that
 * it also holds between the threads of a program such as Python. No command inherits it. */
static int lock_file(lua_State *L)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    int file = fileno(check_file(L));
    fcntl(file, F_SETFD, FD_CLOEXEC);
    bool is_held = fcntl(file, lua_toboolean(L, 2) ? F_OFD_SETLKW : F_OFD_SETLK, &whole) == 0;
    lua_pushboolean(L, is_held || (errno != EAGAIN && errno != EACCES));
    lua_pushboolean(L, is_held);
    return 2;
}

static int make_private_folder(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    return luaL_fileresult(L, mkdir(path, S_IRWXU) == 0, path);
}

static char last_words[1024]; /* a signal handler takes no context */

static void say_last_words(int signal)
{
    (void)!write(STDERR_FILENO, last_words, strlen(last_words));
    raise(signal); /* now with its default action */
}

static int say_on_interrupt(lua_State *L)
{
    static const int signals[] = {SIGINT, SIGTERM};
    snprintf(last_words, sizeof last_words, "%s", luaL_checkstring(L, 1));
    for (size_t i = 0; i < FOS_COUNT(signals); i++) {
        struct sigaction present, wanted = {.sa_handler = say_last_words, .sa_flags = SA_RESETHAND};
        if (sigaction(signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(signals[i], &wanted, NULL);
    }
    return 0;
}

static int note_task(lua_State *L)
{
    fos_activity_set(FOS_ON_TASK, "%s", luaL_optstring(L, 1, ""));
    return 0;
}

static int hash(lua_State *L)
{
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    push_hash(L, XXH3_64bits(bytes, size));
    return 1;
}

static int file_hash(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        raise_no_memory(L);
    XXH3_64bits_reset(state);
    FILE *file = fopen(path, "rbe");
    char chunk[1 << 16];
    while (file && !feof(file) && !ferror(file))
        XXH3_64bits_update(state, chunk, fread(chunk, 1, sizeof chunk, file));
    int cause = !file || ferror(file) ? errno : 0;
    uint64_t found = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    if (file)
        fclose(file);
    errno = cause;
    if (cause)
        return luaL_fileresult(L, false, path);
    push_hash(L, found);
    return 1;
}

void push_key(lua_State *L, fos_key key)
{
    char text[33];
    snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    lua_pushstring(L, text);
}

static int key_of_texts(lua_State *L)
{
    fos_key key = {0};
    for (int i = 1; i <= lua_gettop(L); i++) {
        size_t size;
        const char *text = luaL_checklstring(L, i, &size);
        key = fos_key_extend(key, text, size);
    }
    push_key(L, key);
    return 1;
}

static int file_key(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    fos_key key = {0};
    if (!fos_key_extend_file(&key, path))
        return luaL_fileresult(L, false, path);
    push_key(L, key);
    return 1;
}

static int part_in_series(lua_State *L)
{
    static const char *const names[] = {
        [FOS_SLICE] = "slice", [FOS_DRAWING] = "drawing", [FOS_ASIDE] = "aside"};
    lua_pushstring(L, names[fos_part_in_series(binding_registry(L), luaL_checkstring(L, 1))]);
    return 1;
}

static void set_link(lua_State *L, const char *name, uint64_t hash)
{
    if (hash)
        set_bytes(L, name, &hash, sizeof hash);
}

static int series_links(lua_State *L)
{
    const fos_names paths = check_names(L, 1);
    fos_series_links *links = push_memory(L, paths.count, sizeof *links);
    fos_error error;
    if (fos_read_links(binding_registry(L), paths, links, &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t i = 0; i < paths.count; i++) {
        lua_newtable(L);
        set_link(L, "series", links[i].series);
        set_link(L, "drawn_on", links[i].drawn_on);
        set_link(L, "frame", links[i].frame);
        lua_seti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int is_whole_image(lua_State *L)
{
    lua_pushboolean(L, fos_is_whole_image(binding_registry(L), luaL_checkstring(L, 1)));
    return 1;
}

static void push_binary_of(lua_State *L, const void *constant)
{
    Dl_info about;
    struct link_map *loaded = NULL;
    dladdr1(constant, &about, (void **)&loaded, RTLD_DL_LINKMAP);
    lua_pushstring(L, loaded && *loaded->l_name ? loaded->l_name : "/proc/self/exe");
}

static int binaries(lua_State *L)
{
    push_binary_of(L, fos_kind_name(0));
    push_binary_of(L, RESOURCE);
    return 2;
}

static int fold_case(lua_State *L)
{
    const char *text = luaL_checkstring(L, 1);
    void **folded = push_owner(L, RESOURCE, free);
    *folded = utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    lua_pushstring(L, *folded ? *folded : text);
    return 1;
}

static int derive_seed(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)fos_seed_derive((uint64_t)luaL_checkinteger(L, 1),
                                                    luaL_checkstring(L, 2),
                                                    (uint64_t)luaL_checkinteger(L, 3)));
    return 1;
}

static int shuffle(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    fos_random random = fos_random_start((uint64_t)luaL_checkinteger(L, 2));
    for (size_t last = lua_rawlen(L, 1); last > 1; last--) {
        lua_Integer other = (lua_Integer)fos_random_below(&random, last) + 1;
        lua_rawgeti(L, 1, (lua_Integer)last);
        lua_rawgeti(L, 1, other);
        lua_rawseti(L, 1, (lua_Integer)last);
        lua_rawseti(L, 1, other);
    }
    return 0;
}

static int log_gamma(lua_State *L)
{
    int sign; /* lgamma would write it to a global */
    lua_pushnumber(L, lgamma_r(luaL_checknumber(L, 1), &sign));
    return 1;
}

static int error_complement(lua_State *L)
{
    lua_pushnumber(L, erfc(luaL_checknumber(L, 1)));
    return 1;
}

const luaL_Reg system_functions[] = {{"now", now},
                                     {"is_terminal", is_terminal},
                                     {"count_lines", count_lines},
                                     {"width", width},
                                     {"note_task", note_task},
                                     {"sync_file", sync_file},
                                     {"hash", hash},
                                     {"fold_case", fold_case},
                                     {"derive_seed", derive_seed},
                                     {"shuffle", shuffle},
                                     {"log_gamma", log_gamma},
                                     {"erfc", error_complement},
                                     {"key", key_of_texts},
                                     {"file_hash", file_hash},
                                     {"file_key", file_key},
                                     {"is_whole_image", is_whole_image},
                                     {"part_in_series", part_in_series},
                                     {"series_links", series_links},
                                     {"binaries", binaries},
                                     {"lock_file", lock_file},
                                     {"make_private_folder", make_private_folder},
                                     {"say_on_interrupt", say_on_interrupt},
                                     {NULL, NULL}};
