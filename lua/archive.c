/* The Lua module foschia_archive, over libarchive and libmd: checks a download and unpacks it. Like
 * foschia_download, it is loaded only when it is needed. */
#include <foschia/base.h>

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <lauxlib.h>
#include <lua.h>
#include <md5.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 1 << 16, MAX_MEMBERS = 100000 };

typedef struct unpacking {
    struct archive *archive;
    int folder;
    lua_Integer room; /* bytes that may still be written */
} unpacking;

/* Each of these returns NULL, or the cause of a failure. */
static const char *copy_member(unpacking *work, FILE *to)
{
    char block[BLOCK];
    la_ssize_t count;
    while ((count = archive_read_data(work->archive, block, sizeof block)) > 0) {
        work->room -= count;
        if (work->room < 0)
            return "it unpacks to far more than its size suggests";
        if (fwrite(block, 1, (size_t)count, to) != (size_t)count)
            return strerror(errno);
    }
    if (count < 0)
        return "it is damaged";
    return fflush(to) || fsync(fileno(to)) ? strerror(errno) : NULL;
}

static bool leaves_its_folder(const char *path)
{
    for (const char *step = path; *step; step += strspn(step, "/\\")) {
        size_t length = strcspn(step, "/\\");
        if (length == 2 && strncmp(step, "..", 2) == 0)
            return true;
        step += length;
    }
    return *path == '/' || *path == '\\';
}

/* Only the last part of a member's path is used, so nothing can land outside the folder. */
static const char *unpack_member(unpacking *work, struct archive_entry *member, const char *path)
{
    if (leaves_its_folder(path))
        return "its path leads out of the archive";
    if (archive_entry_filetype(member) == AE_IFDIR)
        return NULL;
    if (archive_entry_filetype(member) != AE_IFREG || archive_entry_hardlink(member))
        return "it is a link or a device, and not a file";
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (*name == '.')
        return NULL;
    int descriptor = openat(work->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno == EEXIST ? "another member has its name" : strerror(errno);
    FILE *file = fdopen(descriptor, "wb");
    const char *problem = file ? copy_member(work, file) : strerror(errno);
    if (file ? fclose(file) : close(descriptor))
        problem = problem ? problem : strerror(errno);
    return problem;
}

static int unpack_all(unpacking *work, const char *path, char *message, size_t size)
{
    archive_read_support_format_zip(work->archive);
    int status = archive_read_open_filename(work->archive, path, BLOCK);
    for (size_t count = 0; status == ARCHIVE_OK; count++) {
        struct archive_entry *member;
        status = archive_read_next_header(work->archive, &member);
        if (status != ARCHIVE_OK)
            break;
        const char *name = archive_entry_pathname(member);
        const char *problem = count == MAX_MEMBERS ? "there are too many before it"
                              : name               ? unpack_member(work, member, name)
                                                   : "its name cannot be read";
        if (problem)
            return snprintf(message, size, "the member '%.200s': %s", name ? name : "", problem);
    }
    const char *cause = archive_error_string(work->archive);
    return status == ARCHIVE_EOF
               ? 0
               : snprintf(message, size, "it is not a whole zip file: %s", cause ? cause : "");
}

/* unpack(path, folder, most_bytes) puts every file of a zip archive directly into the folder. */
static int unpack(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1), *folder = luaL_checkstring(L, 2);
    unpacking work = {.room = luaL_checkinteger(L, 3)};
    char message[512] = "";
    work.folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    work.archive = work.folder < 0 ? NULL : archive_read_new();
    if (work.archive)
        unpack_all(&work, path, message, sizeof message);
    else
        snprintf(message, sizeof message, "%s: %s", folder, strerror(errno));
    archive_read_free(work.archive);
    if (work.folder >= 0)
        close(work.folder);
    lua_pushstring(L, message);
    return *message ? lua_error(L) : 0;
}

/* md5(path) returns the file's digest in hexadecimal. */
static int md5(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    char digest[MD5_DIGEST_STRING_LENGTH];
    if (!MD5File(path, digest)) {
        lua_pushfstring(L, "%s: %s", path, strerror(errno));
        return lua_error(L);
    }
    lua_pushstring(L, digest);
    return 1;
}

FOS_API int luaopen_foschia_archive(lua_State *L);

int luaopen_foschia_archive(lua_State *L)
{
    static const luaL_Reg functions[] = {{"unpack", unpack}, {"md5", md5}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
