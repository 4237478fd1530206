/* A web server for the tests of downloads. It prints its port on the loopback address, and serves
 * the working folder until it is asked for /quit, or is left alone for a minute. The first part of
 * a path says how: /whole/NAME honours ranges, /plain/NAME ignores them, and /cut/NAME hangs up
 * half way. Each request is appended to the file "log". */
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
    dprintf(client, "Content-Length: %zu\r\n\r\n", size - start);
    if (strcmp(manner, "plain") == 0) /* the client then learns the length before the body */
        usleep(50000);
    send(client, bytes + start, (size - start) / (strcmp(manner, "cut") == 0 ? 2 : 1), 0);
}

/* False after /quit. */
static bool answer(int client)
{
    char request[4096] = "", manner[16] = "", name[64] = "";
    for (size_t size = 0; !strstr(request, "\r\n\r\n");) {
        ssize_t count = read(client, request + size, sizeof request - 1 - size);
        if (count <= 0)
            return true;
        size += (size_t)count;
    }
    (void)sscanf(request, "GET /%15[a-z]/%63[a-z0-9.]", manner, name);
    const char *range = strcmp(manner, "plain") ? strstr(request, "Range: bytes=") : NULL;
    size_t start = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
    FILE *log = fopen("log", "a");
    if (log) {
        fprintf(log, "%s %s %zu\n", manner, name, start);
        fclose(log);
    }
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
