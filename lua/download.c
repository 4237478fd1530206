/* The Lua module foschia_download, over libcurl. It is loaded only when something must be fetched,
 * because libcurl and the libraries behind it take longer to load than the whole command. */
#include <foschia/base.h>

#include <curl/curl.h>
#include <lauxlib.h>
#include <lua.h>
#include <signal.h>
#include <stdlib.h>

enum { URL = 1, DESTINATION, REPORT, START };
enum { PATIENCE_SECONDS = 60, MAX_REDIRECTS = 10 };

/* An interrupt fails the download, so that the caller can remove its partial file. */
static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    interrupted = number;
}

static int report(void *state, curl_off_t total, curl_off_t done, curl_off_t to_send,
                  curl_off_t sent)
{
    (void)to_send;
    (void)sent;
    lua_State *L = state;
    lua_pushvalue(L, REPORT);
    lua_pushinteger(L, done);
    lua_pushinteger(L, total);
    return lua_pcall(L, 2, 0, 0) != LUA_OK || interrupted;
}

static CURLcode perform(CURL *transfer)
{
    struct sigaction noting = {.sa_handler = note_interrupt}, before[FOS_COUNT(interrupts)];
    interrupted = 0;
    for (size_t i = 0; i < FOS_COUNT(interrupts); i++) {
        sigaction(interrupts[i], NULL, &before[i]);
        if (before[i].sa_handler != SIG_IGN)
            sigaction(interrupts[i], &noting, NULL);
    }
    CURLcode status = curl_easy_perform(transfer);
    for (size_t i = 0; i < FOS_COUNT(interrupts); i++)
        sigaction(interrupts[i], &before[i], NULL);
    return status;
}

/* download(url, file, report, start) returns whether it succeeded, and if not, why, and whether the
 * cause is that the server cannot begin at byte `start`. */
static int download(lua_State *L)
{
    const char *url = luaL_checkstring(L, URL), *authorities = getenv("CURL_CA_BUNDLE");
    const luaL_Stream *file = luaL_checkudata(L, DESTINATION, LUA_FILEHANDLE);
    luaL_argcheck(L, file->closef, DESTINATION, "already closed");
    luaL_checktype(L, REPORT, LUA_TFUNCTION);
    curl_off_t start = luaL_optinteger(L, START, 0);
    CURL *transfer = curl_easy_init();
    if (!transfer)
        return luaL_error(L, "libcurl cannot start");
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(transfer, CURLOPT_URL, url);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, file->f);
    curl_easy_setopt(transfer, CURLOPT_RESUME_FROM_LARGE, start);
    curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "foschia/" PACKAGE_VERSION);
    curl_easy_setopt(transfer, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(transfer, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(transfer, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(transfer, CURLOPT_LOW_SPEED_TIME, (long)PATIENCE_SECONDS);
    curl_easy_setopt(transfer, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(transfer, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(transfer, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(transfer, CURLOPT_XFERINFODATA, L);
    if (authorities && *authorities)
        curl_easy_setopt(transfer, CURLOPT_CAINFO, authorities);
    CURLcode status = perform(transfer);
    curl_easy_cleanup(transfer);
    lua_pushboolean(L, status == CURLE_OK && !interrupted);
    lua_pushstring(L, interrupted ? "interrupted" : *cause ? cause : curl_easy_strerror(status));
    lua_pushboolean(L, status == CURLE_RANGE_ERROR);
    return 3;
}

FOS_API int luaopen_foschia_download(lua_State *L);

int luaopen_foschia_download(lua_State *L)
{
    lua_pushcfunction(L, download);
    return 1;
}
