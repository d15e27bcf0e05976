/* The runtime's side of format/observer.h. */
#include "runtime/process/observer.h"

#include "os/linux.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

#ifndef PR_SET_PTRACER
#define PR_SET_PTRACER 0x59616d61
#endif

enum {
    ANSWER_SECONDS = 5
};

/* Tests often mock the calls for sockets. Old headers for i386 and s390x lack their numbers, and
 * the newer 32-bit processors have no ppoll. */
#if defined SYS_socket && defined SYS_ppoll

static bool await_admission(long channel)
{
    struct pollfd awaited = {(int)channel, POLLIN, 0};
    long remaining[2] = {ANSWER_SECONDS, 0};
    char answer = 0;
    while (syscall(SYS_ppoll, &awaited, 1, remaining, NULL, 0) < 0 && errno == EINTR)
        continue;
    return syscall(SYS_read, channel, &answer, 1) == 1 && answer == OBSERVER_ADMITS;
}

static bool ask_at(long channel, const char *name, const char *key)
{
    struct sockaddr_un address;
    struct ucred observer;
    socklen_t size = sizeof observer;
    address.sun_family = AF_UNIX;
    address.sun_path[0] = '\0';
    pcc_copy(address.sun_path + 1, name, OBSERVER_NAME_BYTES);
    if (syscall(SYS_connect, channel, &address,
                offsetof(struct sockaddr_un, sun_path) + 1 + OBSERVER_NAME_BYTES) != 0 ||
        syscall(SYS_getsockopt, channel, SOL_SOCKET, SO_PEERCRED, &observer, &size) != 0)
        return false;
    syscall(SYS_prctl, PR_SET_PTRACER, (long)observer.pid, 0, 0, 0); /* for Yama */
    return syscall(SYS_sendto, channel, key, OBSERVER_KEY_BYTES, MSG_NOSIGNAL, NULL, 0) ==
               OBSERVER_KEY_BYTES &&
           await_admission(channel);
}

bool pcc_observer_ask(void)
{
    const char *value = pcc_variable(OBSERVER_VARIABLE);
    if (!value || pcc_length(value) != OBSERVER_NAME_BYTES + OBSERVER_KEY_BYTES)
        return false;
    long channel = syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (channel < 0)
        return false;
    bool is_admitted = ask_at(channel, value, value + OBSERVER_NAME_BYTES);
    syscall(SYS_close, channel);
    return is_admitted;
}

#else

bool pcc_observer_ask(void)
{
    return false;
}

#endif

/* The observer takes the signal away. If it has gone, the signal must find no handler. */
void pcc_observer_notify(enum observer_notice notice)
{
    struct sigaction action;
    sigset_t signals;
    sigset_t mask;
    siginfo_t information;
    pcc_fill(&information, 0, sizeof information);
    pcc_fill(&action, 0, sizeof action);
    information.si_signo = NOTICE_SIGNAL;
    information.si_code = SI_QUEUE;
    information.si_value.sival_int = notice;
    sigemptyset(&signals);
    sigaddset(&signals, NOTICE_SIGNAL);
    if (sigaction(NOTICE_SIGNAL, NULL, &action) == 0 &&
        (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) && sigpending(&mask) == 0 &&
        !sigismember(&mask, NOTICE_SIGNAL) && sigprocmask(SIG_UNBLOCK, &signals, &mask) == 0) {
        syscall(SYS_rt_tgsigqueueinfo, pcc_process_id(), pcc_thread_id(), NOTICE_SIGNAL,
                &information);
        sigprocmask(SIG_SETMASK, &mask, NULL);
    }
}
