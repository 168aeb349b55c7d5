/* This program is its own resident. With arguments, it does what the first one says. */
#include "../unit.h"
#include "base/resident.h"
#include "base/resident_server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *self;
static struct resident resident = RESIDENT_INITIALIZER;
static pid_t server;

static int act(char **arguments) {
    if (strcmp(arguments[1], "parent") == 0) printf("%d", getppid());
    if (strcmp(arguments[1], "die") == 0) raise(SIGTERM);
    if (strcmp(arguments[1], "orphan") == 0) {
        dprintf(STDOUT_FILENO, "once");
        if (getppid() == strtol(arguments[2], NULL, 10)) kill(getppid(), SIGKILL), raise(SIGKILL);
    }
    if (strcmp(arguments[1], "tell") != 0) return 0;
    char folder[64];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    printf("[%s] %c %s %s %d", arguments[2], getchar(), getenv("SETTING"), getcwd(folder, sizeof folder),
           (int)files.rlim_cur);
    fputs("oops", stderr);
    return 3;
}

static struct process run(const char *action, const char *argument) {
    struct process process = {.arguments = (const char *[]){self, action, argument, NULL},
                              .environment = (const char *[]){"SETTING=new", NULL},
                              .input = "i",
                              .input_length = 1,
                              .resident = &resident};
    if (!process_run(&process)) abort();
    return process;
}

static pid_t parent_of_a_run(void) {
    struct process process = run("parent", NULL);
    pid_t parent = (pid_t)strtol(text_string(&process.output), NULL, 10);
    process_free(&process);
    return parent;
}

static int start(void **state) {
    (void)state;
    server = resident_start(&resident, self, (const char *[]){"SETTING=old", NULL});
    return !server;
}

/* It has to end when its client is gone. */
static int stop(void **state) {
    (void)state;
    close(resident.socket);
    return waitpid(server, NULL, 0) != server;
}

TEST(a_run_inherits_from_the_client) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 200;
    assert_true(setrlimit(RLIMIT_NOFILE, &files) == 0 && chdir("/usr") == 0);
    struct process process = run("tell", "");
    assert_string_equal(process.output.data, "[] i new /usr 200");
    assert_string_equal(process.errors.data, "oops");
    assert_int_equal(process.exit_status, 3);
    process_free(&process);
    assert_int_equal(parent_of_a_run(), server);
    assert_int_equal(resident_start(&resident, self, NULL), 0);
}

TEST(a_crash_ends_only_its_run) {
    struct process process = run("die", NULL);
    assert_int_equal(process.signal, SIGTERM);
    process_free(&process);
    assert_int_equal(parent_of_a_run(), server);
}

TEST(a_run_is_repeated_if_the_resident_dies) {
    char *number = string_printf("%d", server);
    struct process process = run("orphan", number);
    assert_string_equal(process.output.data, "once");
    assert_int_equal(process.exit_status, 0);
    process_free(&process);
    free(number);
    assert_int_equal(waitpid(server, NULL, 0), server);
    assert_int_equal(parent_of_a_run(), getpid());
    assert_int_equal(start(NULL), 0);
    assert_int_equal(parent_of_a_run(), server);
}

TEST(a_descriptor_that_the_host_took_over_is_left_alone) {
    int hosts[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, hosts), 0);
    assert_int_equal(dup2(hosts[0], resident.socket), resident.socket);
    assert_int_equal(parent_of_a_run(), getpid());
    assert_int_equal(recv(hosts[1], &(char){0}, 1, MSG_DONTWAIT), -1);
    assert_int_equal(send(resident.socket, "", 1, 0), 1);
}

static void *ask_often(void *word) {
    for (int i = 0; i < 20; i++) {
        struct process process = run("tell", word);
        bool is_own = strncmp(text_string(&process.output) + 1, word, 1) == 0 && process.exit_status == 3;
        process_free(&process);
        if (!is_own) return word;
    }
    return NULL;
}

TEST(threads_get_their_own_answers) {
    char words[][2] = {"a", "b", "c"};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) assert_int_equal(pthread_create(&threads[i], NULL, ask_often, words[i]), 0);
    for (int i = 0; i < 3; i++) {
        void *mixed_up = NULL;
        pthread_join(threads[i], &mixed_up);
        assert_null(mixed_up);
    }
}

#define RESIDENT_TEST(function) cmocka_unit_test_setup_teardown(function, start, stop)

int main(int count, char **arguments) {
    resident_serve(&count, &arguments, NULL);
    if (count > 1) {
        int status = act(arguments);
        fflush(stdout);
        _exit(status);
    }
    self = realpath("/proc/self/exe", NULL);
    const struct CMUnitTest tests[] = {RESIDENT_TEST(a_run_inherits_from_the_client),
                                       RESIDENT_TEST(a_crash_ends_only_its_run),
                                       RESIDENT_TEST(a_run_is_repeated_if_the_resident_dies),
                                       RESIDENT_TEST(a_descriptor_that_the_host_took_over_is_left_alone),
                                       RESIDENT_TEST(threads_get_their_own_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
