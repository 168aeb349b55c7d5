/* This uses nothing else of base/, as it is also loaded into clang. */
#include "base/resident_server.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { IDLE_MILLISECONDS = 3000, RUNS_AT_ONCE = 256, STATUS_BROKEN = 127 };

struct request {
    int descriptors[RESIDENT_DESCRIPTORS];
    struct resident_command *command;
    size_t size;
    char **words; /* the arguments, null, the environment, null */
};

struct server {
    int ends; /* becomes readable when a child ends */
    size_t count;
    struct {
        pid_t child;
        int answer;
    } runs[RUNS_AT_ONCE];
};

static bool receive(struct request *request) {
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof request->descriptors)];
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(STDIN_FILENO, &message, MSG_CMSG_CLOEXEC) <= 0) return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (!rights || rights->cmsg_len != CMSG_LEN(sizeof request->descriptors)) return false;
    memcpy(request->descriptors, CMSG_DATA(rights), sizeof request->descriptors);
    return true;
}

static bool read_command(struct request *request) {
    struct stat file;
    if (fstat(request->descriptors[RESIDENT_COMMAND], &file) != 0) return false;
    request->size = (size_t)file.st_size;
    struct resident_command *command = mmap(NULL, request->size, PROT_READ | PROT_WRITE, MAP_PRIVATE,
                                            request->descriptors[RESIDENT_COMMAND], 0);
    if (command == MAP_FAILED) return false;
    request->command = command;
    size_t last = command->argument_count + 1 + command->variable_count;
    request->words = (char **)calloc(last + 1, sizeof(char *));
    char *next = command->strings;
    for (size_t i = 0; request->words && i < last; i++) {
        if (i == command->argument_count) continue;
        request->words[i] = next;
        next += strlen(next) + 1;
    }
    return request->words != NULL;
}

/* Leaves the copy as if the client had started it. */
static void become_run(const struct server *server, const struct request *request) {
    if (fchdir(request->descriptors[RESIDENT_DIRECTORY]) != 0) _exit(STATUS_BROKEN);
    for (int i = RESIDENT_INPUT; i <= RESIDENT_ERRORS; i++) dup2(request->descriptors[i], i);
    for (int i = 0; i < RESIDENT_DESCRIPTORS; i++) close(request->descriptors[i]);
    for (size_t i = 0; i < server->count; i++) close(server->runs[i].answer);
    close(server->ends);
    for (int i = 0; i < RLIM_NLIMITS; i++) setrlimit(i, &request->command->limits[i]);
    environ = request->words + request->command->argument_count + 1;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A request that is dropped gets no answer, and its client then starts the program itself. */
static void finish_request(struct server *server, struct request *request, pid_t child) {
    for (int i = 0; i < RESIDENT_DESCRIPTORS; i++)
        if (i != RESIDENT_ANSWER || child < 0) close(request->descriptors[i]);
    if (request->command) munmap(request->command, request->size);
    free((void *)request->words);
    if (child < 0) return;
    server->runs[server->count].child = child;
    server->runs[server->count++].answer = request->descriptors[RESIDENT_ANSWER];
}

static void answer_ended_runs(struct server *server) {
    struct signalfd_siginfo signal;
    if (read(server->ends, &signal, sizeof signal) < 0) return;
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (size_t i = 0; i < server->count; i++) {
            if (server->runs[i].child != child) continue;
            send(server->runs[i].answer, &status, sizeof status, MSG_NOSIGNAL);
            close(server->runs[i].answer);
            server->runs[i] = server->runs[--server->count];
        }
    }
}

/* The residents that `prepare` started end when their sockets are closed. */
static _Noreturn void retire(void) {
    closefrom(0);
    while (wait(NULL) > 0) continue;
    _exit(0);
}

void resident_serve(int *count, char ***arguments, void (*prepare)(char **arguments)) {
    if (*count != 2 || strcmp((*arguments)[1], RESIDENT_OPTION) != 0) return;
    closefrom(STDERR_FILENO + 1); /* someone may wait for the end of a pipe that was inherited */
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ends, NULL);
    struct server server = {.ends = signalfd(-1, &ends, SFD_CLOEXEC)};
    while (server.ends >= 0) {
        struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {server.ends, POLLIN, 0}};
        if (poll(watched, 2, server.count ? -1 : IDLE_MILLISECONDS) <= 0) break;
        if (watched[1].revents) answer_ended_runs(&server);
        if (!watched[0].revents) continue;
        struct request request = {0};
        if (!receive(&request)) break;
        bool ready = server.count < RUNS_AT_ONCE && read_command(&request);
        if (ready && prepare) prepare(request.words);
        pid_t child = ready ? fork() : -1;
        if (child == 0) {
            become_run(&server, &request);
            *count = (int)request.command->argument_count;
            *arguments = request.words;
            return;
        }
        finish_request(&server, &request, child);
    }
    retire();
}
