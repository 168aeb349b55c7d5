#include "host/interpose.h"

#include "base/array.h"
#include "base/imports.h"
#include "host/signals.h"

#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

/* What _FORTIFY_SOURCE calls. */
ssize_t __read_chk(int file, void *buffer, size_t size, size_t room);
ssize_t __pread_chk(int file, void *buffer, size_t size, off_t at, size_t room);
ssize_t __recv_chk(int file, void *buffer, size_t size, size_t room, int flags);
size_t __fread_chk(void *buffer, size_t room, size_t size, size_t count, FILE *file);

/* ---- Signals ---- */

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction earlier;
    return signals_set_action(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags},
                              &earlier) == 0
               ? earlier.sa_handler
               : SIG_ERR;
}

static bool is_ours(int number) {
    return number == SIGSEGV || number == SIGTRAP;
}

static sighandler_t own_signal(int number, sighandler_t handler) {
    return is_ours(number) ? set_handler(number, handler, SA_RESTART) : signal(number, handler);
}

static sighandler_t own_sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

static const sigset_t *spared(int how, const sigset_t *set, sigset_t *copy) {
    if (!set || how == SIG_UNBLOCK) return set;
    *copy = *set;
    signals_spare(copy);
    return copy;
}

static int own_sigprocmask(int how, const sigset_t *set, sigset_t *earlier) {
    return sigprocmask(how, spared(how, set, &(sigset_t){0}), earlier);
}

static int own_pthread_sigmask(int how, const sigset_t *set, sigset_t *earlier) {
    return pthread_sigmask(how, spared(how, set, &(sigset_t){0}), earlier);
}

/* ---- Input and output ---- */

/* The buffers of one call, for each client. */
struct buffers {
    const struct iovec *parts;
    size_t count;
    void **opened[MOST_SIGNAL_CLIENTS]; /* null if none is of concern */
    enum view earlier_views[MOST_SIGNAL_CLIENTS];
};

static void **open_for(const struct signal_client *client, const struct iovec *parts, size_t count) {
    void **all = NULL;
    for (size_t i = 0; i < count; i++) {
        void *opened = client->open_buffer(parts[i].iov_base, parts[i].iov_len);
        if (opened && !all) all = (void **)calloc(count, sizeof(void *));
        if (all)
            all[i] = opened;
        else if (opened)
            client->close_buffer(opened, NULL, 0, false);
    }
    return all;
}

static struct buffers open_buffers(const struct iovec *parts, size_t count) {
    struct buffers buffers = {.parts = parts, .count = parts && count <= IOV_MAX ? count : 0};
    for (size_t i = 0; signals_client(i); i++) {
        buffers.opened[i] = open_for(signals_client(i), parts, buffers.count);
        if (buffers.opened[i]) buffers.earlier_views[i] = signals_client(i)->take_view(VIEW_DEVICE);
    }
    return buffers;
}

static void close_buffers(const struct buffers *buffers, ssize_t moved, bool written) {
    for (size_t i = 0; i < MOST_SIGNAL_CLIENTS; i++) {
        if (!buffers->opened[i]) continue;
        const struct signal_client *client = signals_client(i);
        client->take_view(buffers->earlier_views[i]);
        size_t left = moved > 0 ? (size_t)moved : 0;
        for (size_t j = 0; j < buffers->count; j++) {
            const struct iovec *part = &buffers->parts[j];
            size_t used = left < part->iov_len ? left : part->iov_len;
            if (buffers->opened[i][j])
                client->close_buffer(buffers->opened[i][j], part->iov_base, used, written);
            left -= used;
        }
        free((void *)buffers->opened[i]);
    }
}

#define LIST(...) __VA_ARGS__
#define ONE(size) (&(struct iovec){(void *)buffer, size}, 1)
#define MANY (parts, (size_t)count)
#define MESSAGE (message ? message->msg_iov : NULL, message ? message->msg_iovlen : 0)

/* CALL(name, parameters, arguments, buffers, bytes for each unit of the result, whether it writes them) */
// clang-format off
#define EACH_CALL(CALL) \
    CALL(read, (int file, void *buffer, size_t size), (file, buffer, size), ONE(size), 1, true) \
    CALL(write, (int file, const void *buffer, size_t size), (file, buffer, size), ONE(size), 1, false) \
    CALL(pread, (int file, void *buffer, size_t size, off_t at), (file, buffer, size, at), ONE(size), 1, true) \
    CALL(pwrite, (int file, const void *buffer, size_t size, off_t at), (file, buffer, size, at), ONE(size), 1, false) \
    CALL(readv, (int file, const struct iovec *parts, int count), (file, parts, count), MANY, 1, true) \
    CALL(writev, (int file, const struct iovec *parts, int count), (file, parts, count), MANY, 1, false) \
    CALL(preadv, (int file, const struct iovec *parts, int count, off_t at), (file, parts, count, at), MANY, 1, true) \
    CALL(pwritev, (int file, const struct iovec *parts, int count, off_t at), (file, parts, count, at), MANY, 1, false) \
    CALL(recv, (int file, void *buffer, size_t size, int flags), (file, buffer, size, flags), ONE(size), 1, true) \
    CALL(send, (int file, const void *buffer, size_t size, int flags), (file, buffer, size, flags), ONE(size), 1, false) \
    CALL(recvfrom, (int file, void *buffer, size_t size, int flags, struct sockaddr *peer, socklen_t *length), \
         (file, buffer, size, flags, peer, length), ONE(size), 1, true) \
    CALL(sendto, (int file, const void *buffer, size_t size, int flags, const struct sockaddr *peer, socklen_t length), \
         (file, buffer, size, flags, peer, length), ONE(size), 1, false) \
    CALL(recvmsg, (int file, struct msghdr *message, int flags), (file, message, flags), MESSAGE, 1, true) \
    CALL(sendmsg, (int file, const struct msghdr *message, int flags), (file, message, flags), MESSAGE, 1, false) \
    CALL(getrandom, (void *buffer, size_t size, unsigned flags), (buffer, size, flags), ONE(size), 1, true) \
    CALL(fread, (void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file), ONE(size * count), size, true) \
    CALL(fwrite, (const void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file), ONE(size * count), size, false) \
    CALL(fread_unlocked, (void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file), ONE(size * count), size, true) \
    CALL(fwrite_unlocked, (const void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file), ONE(size * count), size, false) \
    CALL(__read_chk, (int file, void *buffer, size_t size, size_t room), (file, buffer, size, room), ONE(size), 1, true) \
    CALL(__pread_chk, (int file, void *buffer, size_t size, off_t at, size_t room), (file, buffer, size, at, room), ONE(size), 1, true) \
    CALL(__recv_chk, (int file, void *buffer, size_t size, size_t room, int flags), (file, buffer, size, room, flags), ONE(size), 1, true) \
    CALL(__fread_chk, (void *buffer, size_t room, size_t size, size_t count, FILE *file), \
         (buffer, room, size, count, file), ONE(size * count), size, true)
// clang-format on

#define DEFINE(name, parameters, arguments, where, unit, written)                                            \
    static ssize_t own_##name parameters {                                                                   \
        struct buffers buffers = open_buffers where;                                                         \
        ssize_t result = (ssize_t)(name)(LIST arguments);                                                    \
        close_buffers(&buffers, result *(ssize_t)(unit), written);                                           \
        return result;                                                                                       \
    }
EACH_CALL(DEFINE)

#define ROW(name, ...) {#name, (void (*)(void))own_##name},
#define ALIAS(name, function) {#name, (void (*)(void))(function)},

void interpose_calls(void) {
    // clang-format off
    static const struct import_redirection redirections[] = {
        EACH_CALL(ROW) ROW(signal, ) ROW(sigprocmask, ) ROW(pthread_sigmask, )
        ALIAS(sigaction, signals_set_action) ALIAS(__sysv_signal, own_sysv_signal)
        ALIAS(pread64, own_pread) ALIAS(pwrite64, own_pwrite) ALIAS(preadv64, own_preadv) ALIAS(pwritev64, own_pwritev)
        ALIAS(__pread64_chk, own___pread_chk)};
    // clang-format on
    static unsigned long long modules_seen;
    imports_redirect(redirections, COUNT_OF(redirections), &modules_seen);
}
