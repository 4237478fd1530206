/* A web server for the tests of downloads. It prints its port, and serves the working folder on
 * 127.0.0.1 until it is asked for /quit, or is left alone for a minute. A path's last part names
 * the file, and its first says how to answer. So does each line of the file "script", if there is
 * one, for one request after another:
 *
 *     whole     honours ranges
 *     plain     ignores them
 *     cut       hangs up half way
 *     mute      hangs up at once
 *     429 7     that status, perhaps with the seconds of Retry-After
 *     302 URL   redirects
 *
 * A file's ETag is a hash of its bytes. Each request is appended to the file "log", with any token.
 */
#include <netinet/in.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, MOST_BYTES = 1 << 20 };

static void send_file(int client, const char *manner, const char *name, size_t start)
{
    static char bytes[MOST_BYTES];
    FILE *file = fopen(name, "rb");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (file)
        fclose(file);
    if (start >= size) {
        dprintf(client, "HTTP/1.0 404 Not Found\r\n\r\n");
        return;
    }
    if (start)
        dprintf(client, "HTTP/1.0 206 Partial Content\r\nContent-Range: bytes %zu-%zu/%zu\r\n",
                start, size - 1, size);
    else
        dprintf(client, "HTTP/1.0 200 OK\r\n");
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = 31 * hash + (unsigned char)bytes[i];
    dprintf(client, "ETag: \"%zx\"\r\n", hash);
    dprintf(client, "Content-Length: %zu\r\n\r\n", size - start);
    if (strcmp(manner, "plain") == 0) /* the client then learns the length before the body */
        usleep(50000);
    send(client, bytes + start, (size - start) / (strcmp(manner, "cut") == 0 ? 2 : 1), 0);
}

/* Takes the script's first line, if it has one. */
static void follow_script(char manner[16], char detail[256])
{
    char lines[4096] = "";
    FILE *script = fopen("script", "r");
    if (!script)
        return;
    size_t size = fread(lines, 1, sizeof lines - 1, script), first = strcspn(lines, "\n");
    fclose(script);
    lines[first] = '\0';
    (void)sscanf(lines, "%15s %255s", manner, detail);
    script = fopen("script", "w");
    if (script) {
        fputs(first < size ? lines + first + 1 : "", script);
        fclose(script);
    }
}

/* False after /quit. */
static bool answer(int client)
{
    char request[4096] = "", path[256] = "/", manner[16] = "", detail[256] = "", token[64] = "";
    for (size_t size = 0; !strstr(request, "\r\n\r\n");) {
        ssize_t count = read(client, request + size, sizeof request - 1 - size);
        if (count <= 0)
            return true;
        size += (size_t)count;
    }
    (void)sscanf(request, "GET %255s", path);
    (void)sscanf(path, "/%15[a-z]", manner);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *bearer = strstr(request, "Authorization: Bearer");
    if (bearer)
        (void)sscanf(bearer, "Authorization: Bearer%63[^\r]", token);
    if (strcmp(manner, "quit") != 0)
        follow_script(manner, detail);
    const char *range = strcmp(manner, "plain") ? strstr(request, "Range: bytes=") : NULL;
    size_t start = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
    FILE *log = fopen("log", "a");
    if (log) {
        fprintf(log, "%s %s %zu%s\n", manner, name, start, token);
        fclose(log);
    }
    if (*manner >= '1' && *manner <= '5')
        dprintf(client, "HTTP/1.0 %s Scripted\r\n%s: %s\r\nContent-Length: 4\r\n\r\nbusy", manner,
                *manner == '3' ? "Location"
                : *detail      ? "Retry-After"
                               : "Note",
                detail);
    else if (strcmp(manner, "mute") != 0)
        send_file(client, manner, name, start);
    return strcmp(manner, "quit") != 0;
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (server < 0 || bind(server, (struct sockaddr *)&address, size) || listen(server, 4) ||
        getsockname(server, (struct sockaddr *)&address, &size)) {
        perror("serve");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    printf("%d\n", ntohs(address.sin_port));
    if (fflush(stdout))
        return 1;
    for (bool goes_on = true; goes_on;) {
        alarm(PATIENCE_SECONDS);
        int client = accept(server, NULL, NULL);
        goes_on = client >= 0 && answer(client);
        if (client >= 0)
            close(client);
    }
    return 0;
}
