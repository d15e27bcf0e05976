#include "tool/death/observe/admission.h"

#include <stddef.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

bool admission_choose_address(struct admission *admission)
{
    char *address = admission->address;
    size_t length = sizeof admission->address - 1;
    if (getrandom(address, length, 0) != (ssize_t)length)
        return false;
    for (size_t i = 0; i < length; i++)
        address[i] = "0123456789abcdef"[address[i] & 0xf];
    memcpy(address, OBSERVER_NAME_PREFIX, sizeof OBSERVER_NAME_PREFIX - 1);
    address[length] = '\0';
    return true;
}

bool admission_listen(struct admission *admission)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    memcpy(name.sun_path + 1, admission->address, OBSERVER_NAME_BYTES);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    admission->sockets[0] = (struct pollfd){listener, POLLIN, 0};
    admission->count = 1;
    return listener >= 0 &&
           bind(listener, (struct sockaddr *)&name,
                offsetof(struct sockaddr_un, sun_path) + 1 + OBSERVER_NAME_BYTES) == 0 &&
           listen(listener, SOMAXCONN) == 0;
}

static void answer(const struct admission *admission, int caller, bool (*admit)(int process))
{
    char key[OBSERVER_KEY_BYTES];
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (read(caller, key, sizeof key) == sizeof key &&
        memcmp(key, admission->address + OBSERVER_NAME_BYTES, sizeof key) == 0 &&
        getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 0 &&
        admit(peer.pid))
        send(caller, &(char){OBSERVER_ADMITS}, 1, MSG_NOSIGNAL);
}

static void dismiss(struct admission *admission, nfds_t index)
{
    close(admission->sockets[index].fd);
    admission->sockets[index] = admission->sockets[--admission->count];
}

void admission_serve(struct admission *admission, int milliseconds, const sigset_t *mask,
                     bool (*admit)(int process))
{
    struct pollfd *sockets = admission->sockets;
    if (ppoll(sockets, admission->count, &(struct timespec){0, milliseconds * 1000000L}, mask) <= 0)
        return;
    for (nfds_t i = admission->count - 1; i > 0; i--) {
        if (sockets[i].revents) {
            answer(admission, sockets[i].fd, admit);
            dismiss(admission, i);
        }
    }
    int caller = sockets[0].revents ? accept4(sockets[0].fd, NULL, NULL, SOCK_NONBLOCK) : -1;
    if (caller < 0)
        return;
    if (admission->count > MOST_CALLERS)
        dismiss(admission, 1);
    sockets[admission->count++] = (struct pollfd){caller, POLLIN, 0};
}
