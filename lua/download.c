/* The Lua module foschia_download, over libcurl. It is loaded only when something must be fetched,
 * because libcurl and the libraries behind it take longer to load than the whole command. */
#include <foschia/base.h>

#include <curl/curl.h>
#include <lauxlib.h>
#include <lua.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { URL = 1, DESTINATION, START, TOKEN, ON_PROGRESS, ON_HEADER };
enum { PATIENCE_SECONDS = 60, MAX_REDIRECTS = 10 };

static int report(void *state, curl_off_t total, curl_off_t done, curl_off_t to_send,
                  curl_off_t sent)
{
    (void)to_send;
    (void)sent;
    lua_State *L = state;
    lua_pushvalue(L, ON_PROGRESS);
    lua_pushinteger(L, done);
    lua_pushinteger(L, total);
    return lua_pcall(L, 2, 0, 0) != LUA_OK;
}

/* Making a string may raise an error, which must not pass through libcurl. */
static int call_with_line(lua_State *L)
{
    lua_pushvalue(L, 1);
    lua_pushlstring(L, lua_touserdata(L, 2), (size_t)lua_tointeger(L, 3));
    lua_call(L, 1, 0);
    return 0;
}

static size_t tell_header(char *line, size_t size, size_t count, void *state)
{
    lua_State *L = state;
    size_t length = size * count;
    lua_pushcfunction(L, call_with_line);
    lua_pushvalue(L, ON_HEADER);
    lua_pushlightuserdata(L, line);
    lua_pushinteger(L, (lua_Integer)length);
    return lua_pcall(L, 3, 0, 0) == LUA_OK ? length : 0;
}

static const char *kind_of(CURLcode status)
{
    switch (status) {
    case CURLE_OK:
        return "done";
    case CURLE_HTTP_RETURNED_ERROR:
        return "refused";
    case CURLE_RANGE_ERROR:
    case CURLE_BAD_DOWNLOAD_RESUME:
        return "cannot continue";
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SSL_CONNECT_ERROR:
        return "cut";
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_OPERATION_TIMEDOUT:
        return "silent";
    default:
        return "failed";
    }
}

/* The file of certificates to trust, or NULL for libcurl's own. A wheel's libcurl was built on
 * another system, and has none. */
static const char *find_authorities(void)
{
    const char *chosen = getenv("CURL_CA_BUNDLE"),
               *own = curl_version_info(CURLVERSION_NOW)->cainfo;
    if (chosen && *chosen)
        return chosen;
    if (!own || access(own, R_OK) == 0)
        return NULL;
    const char *const usual[] = {
        getenv("SSL_CERT_FILE"),
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch, Gentoo */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, RHEL and its rebuilds */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < FOS_COUNT(usual); i++)
        if (usual[i] && access(usual[i], R_OK) == 0)
            return usual[i];
    return usual[1]; /* for libcurl's message to name */
}

/* transfer(url, file, start, token, on_progress, on_header) makes one attempt, and returns the kind
 * of its end, the cause, and the seconds that the server asks for before another. An error in
 * either function ends it. */
static int transfer(lua_State *L)
{
    const char *url = luaL_checkstring(L, URL), *authorities = find_authorities();
    const luaL_Stream *file = luaL_checkudata(L, DESTINATION, LUA_FILEHANDLE);
    luaL_argcheck(L, file->closef, DESTINATION, "already closed");
    curl_off_t start = luaL_checkinteger(L, START), wait = 0;
    const char *token = luaL_optstring(L, TOKEN, NULL);
    luaL_checktype(L, ON_PROGRESS, LUA_TFUNCTION);
    luaL_checktype(L, ON_HEADER, LUA_TFUNCTION);
    CURL *curl = curl_easy_init();
    if (!curl)
        return luaL_error(L, "libcurl cannot start");
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, file->f);
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, start);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "foschia/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, tell_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, L);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    if (token) { /* without CURLOPT_UNRESTRICTED_AUTH, it follows no redirect to another host */
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
    }
    CURLcode status = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
    long of_proxy = 0; /* libcurl calls a proxy's refusal a failure to receive */
    curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &of_proxy);
    curl_easy_cleanup(curl);
    lua_pushstring(L, of_proxy / 100 == 4 ? "failed" : kind_of(status));
    lua_pushstring(L, *cause ? cause : curl_easy_strerror(status));
    lua_pushinteger(L, wait);
    return 3;
}

static int rest(lua_State *L)
{
    double seconds = luaL_checknumber(L, 1);
    luaL_argcheck(L, seconds >= 0 && seconds <= INT32_MAX, 1, "out of range");
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)(1e9 * (seconds - (double)span.tv_sec));
    nanosleep(&span, NULL);
    return 0;
}

FOS_API int luaopen_foschia_download(lua_State *L);

int luaopen_foschia_download(lua_State *L)
{
    static const luaL_Reg functions[] = {{"transfer", transfer}, {"rest", rest}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
