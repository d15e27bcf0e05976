/* A tiny counter server that never exits. It prints its port, then answers one line per
 * connection: "add N", "get" or "clear". */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long total;

static void add(const char *amount)
{
    total += strtol(amount, NULL, 10);
}

static void clear(void)
{
    total = 0;
}

static void answer(int client)
{
    char request[64] = "";
    if (read(client, request, sizeof request - 1) <= 0)
        return;
    if (strncmp(request, "add ", 4) == 0)
        add(request + 4);
    else if (strncmp(request, "clear", 5) == 0)
        clear();
    dprintf(client, "%ld\n", total);
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 8) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        perror("server");
        return 1;
    }
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    for (;;) {
        int client = accept(listener, NULL, NULL);
        if (client >= 0) {
            answer(client);
            close(client);
        }
    }
}
