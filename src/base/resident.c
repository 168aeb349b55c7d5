#include "base/resident.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/resident_server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* If the host has closed a standard stream, what it prints there must not reach a socket of ours. */
static bool create_sockets(int ends[2]) {
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return false;
    if (ends[0] >= PROCESS_STREAMS) return true;
    close(ends[0]);
    close(ends[1]);
    return false;
}

static ino_t identity_of(int socket) {
    struct stat status;
    return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static bool is_running(struct resident *resident) {
    if (resident->identity && identity_of(resident->socket) == resident->identity) {
        if (poll(&(struct pollfd){.fd = resident->socket}, 1, 0) == 0) return true;
        close(resident->socket);
    }
    resident->identity = 0;
    return false;
}

/* The lock is only ever tried, since a forked process may have inherited it shut. */
pid_t resident_start(struct resident *resident, const char *program, const char *const *environment) {
    if (pthread_mutex_trylock(&resident->lock) != 0) return 0;
    pid_t child = 0;
    int ends[2];
    if (!is_running(resident) && create_sockets(ends)) {
        int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        const struct process process = {.arguments = (const char *[]){program, RESIDENT_OPTION, NULL},
                                        .environment = environment};
        if (nowhere >= 0 && process_spawn(&process, (int[]){ends[1], nowhere, nowhere}, &child)) {
            resident->socket = ends[0];
            resident->identity = identity_of(ends[0]);
        } else {
            child = 0;
            close(ends[0]);
        }
        if (nowhere >= 0) close(nowhere);
        close(ends[1]);
    }
    pthread_mutex_unlock(&resident->lock);
    return child;
}

static size_t append_strings(struct text *out, const char *const *strings) {
    size_t count = 0;
    for (; strings[count]; count++) text_append(out, strings[count], strlen(strings[count]) + 1);
    return count;
}

static bool write_command(int file, const struct process *process) {
    const char **environment = environment_with(process->environment);
    if (!environment) return false;
    struct text strings = {0};
    struct resident_command command = {.argument_count = append_strings(&strings, process->arguments)};
    command.variable_count = append_strings(&strings, environment);
    for (int i = 0; i < RLIM_NLIMITS; i++) getrlimit(i, &command.limits[i]);
    bool written = !strings.failed && file_write_all(file, &command, sizeof command) &&
                   file_write_all(file, strings.data, strings.length);
    text_free(&strings);
    free((void *)environment);
    return written;
}

static bool send_request(struct resident *resident, const int descriptors[RESIDENT_DESCRIPTORS]) {
    enum { SIZE = RESIDENT_DESCRIPTORS * sizeof(int) };
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(SIZE)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = (struct cmsghdr *)control;
    rights->cmsg_len = CMSG_LEN(SIZE);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), descriptors, SIZE);
    if (pthread_mutex_trylock(&resident->lock) != 0) return false;
    bool sent = is_running(resident) && sendmsg(resident->socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
    pthread_mutex_unlock(&resident->lock);
    return sent;
}

bool resident_run(const struct process *process, const int streams[PROCESS_STREAMS], int *status) {
    int answer[2];
    if (!create_sockets(answer)) return false;
    const int descriptors[RESIDENT_DESCRIPTORS] = {[RESIDENT_INPUT] = streams[STDIN_FILENO],
                                                   [RESIDENT_OUTPUT] = streams[STDOUT_FILENO],
                                                   [RESIDENT_ERRORS] = streams[STDERR_FILENO],
                                                   [RESIDENT_DIRECTORY] = open(".", O_PATH | O_CLOEXEC),
                                                   [RESIDENT_COMMAND] =
                                                       memfd_create("assay-command", MFD_CLOEXEC),
                                                   [RESIDENT_ANSWER] = answer[1]};
    bool sent =
        write_command(descriptors[RESIDENT_COMMAND], process) && send_request(process->resident, descriptors);
    for (int i = RESIDENT_DIRECTORY; i < RESIDENT_DESCRIPTORS; i++)
        if (descriptors[i] >= 0) close(descriptors[i]);
    bool answered = sent && TEMP_FAILURE_RETRY(recv(answer[0], status, sizeof *status, 0)) == sizeof *status;
    close(answer[0]);
    return answered;
}
