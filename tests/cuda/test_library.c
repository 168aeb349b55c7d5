/* Work that a library queues, and many host threads at once. */
#include "../unit.h"
#include "cuda/core/library.h"
#include "report/channel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { COUNT = 64, THREADS = 8, ROUNDS = 150 };

static const char *_Atomic last_rule;

static void listen(const struct finding *finding, bool repeated) {
    (void)repeated;
    last_rule = finding->rule->id;
}

static const char *take_rule(void) {
    cudaDeviceSynchronize();
    cudaGetLastError();
    const char *rule = atomic_exchange(&last_rule, NULL);
    return rule ? rule : "none";
}

struct increment {
    int *x;
    size_t count, step;
};

static void increment_now(const void *arguments) {
    const struct increment *job = arguments;
    for (size_t i = 0; i < job->count; i++) job->x[i * job->step]++;
}

static cudaError_t increment(cudaStream_t stream, int *x, size_t count, size_t step, unsigned use) {
    struct call call = call_begin("increment");
    call_require_stream(&call, stream);
    struct operand operand =
        operand_vector("x", OPERAND_READ | OPERAND_WRITTEN | use, x, sizeof *x, count, step);
    library_queue(&call, &operand, 1,
                  (struct library_work){increment_now, &(struct increment){x, count, step},
                                        .size = sizeof(struct increment)});
    return call_end(&call);
}

static int *new_zeros(size_t zero_count) {
    int *x = NULL;
    assert_int_equal(cudaMalloc((void **)&x, COUNT * sizeof *x), cudaSuccess);
    cudaMemset(x, 0, zero_count * sizeof *x);
    cudaDeviceSynchronize();
    return x;
}

TEST(operands_are_checked) {
    int *x = new_zeros(COUNT), ordinary[2] = {0}, result[2];
    cudaStream_t first = NULL, second = NULL;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    increment(first, x, COUNT / 2, 2, 0), increment(second, x + 1, COUNT / 2, 2, 0),
        increment(NULL, x, 1, 1, 0);
    cudaMemcpy(result, x, sizeof result, cudaMemcpyDeviceToHost);
    assert_true(result[0] == 2 && result[1] == 1);
    assert_string_equal(take_rule(), "none");

    increment(first, x, COUNT / 2, 2, 0), increment(second, x + 2, 1, 1, 0);
    assert_string_equal(take_rule(), "stream-race");
    assert_int_equal(increment(first, x + 2, COUNT / 2, 2, 0), cudaErrorInvalidValue);
    assert_string_equal(take_rule(), "cuda-copy-bounds");
    assert_int_equal(increment(first, ordinary, 2, 1, 0), cudaErrorInvalidValue);
    assert_string_equal(take_rule(), "cuda-copy-bounds");
    increment(first, ordinary, 2, 1, OPERAND_ANYWHERE);
    assert_int_equal(ordinary[1], 1);
    increment(first, new_zeros(COUNT - 1), COUNT / 2, 2, 0);
    assert_string_equal(take_rule(), "none");
    increment(first, new_zeros(COUNT - 2), COUNT / 2, 2, 0);
    assert_string_equal(take_rule(), "uninitialised-use");
}

TEST(a_library_can_read_ahead) {
    int *x = new_zeros(COUNT), seen = 0;
    increment(NULL, x, 1, 1, 0);
    struct call call = call_begin("peek");
    library_queue_reading(&call, &seen, x, sizeof seen, "x");
    assert_true(library_run_ahead(&call));
    call_end(&call);
    assert_int_equal(seen, 1);
}

static void count_call(void *calls) {
    ++*(atomic_int *)calls;
}

static void *use_own_stream(void *wrong) {
    int *x = NULL, *host = NULL;
    atomic_int calls = 0;
    cudaStream_t side = NULL;
    cudaEvent_t event = NULL;
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking), cudaEventCreate(&event);
    cudaMallocHost((void **)&host, sizeof *host);
    for (int round = 0; round < ROUNDS; round++) {
        cudaMallocAsync((void **)&x, COUNT * sizeof *x, cudaStreamPerThread);
        cudaMemcpyAsync(x, &round, sizeof round, cudaMemcpyHostToDevice, cudaStreamPerThread);
        cudaEventRecord(event, cudaStreamPerThread), cudaStreamWaitEvent(side, event, 0);
        increment(side, x, 1, 1, 0);
        cudaMemcpyAsync(host, x, sizeof *x, cudaMemcpyDeviceToHost, side);
        cudaFreeAsync(x, side);
        cudaLaunchHostFunc(side, count_call, &calls);
        if (round % 3 == 0) cudaStreamSynchronize(side);
        if (round % 3 == 1) cudaDeviceSynchronize();
        while (cudaStreamQuery(side) == cudaErrorNotReady) sched_yield();
        *(int *)wrong += *host != round + 1 || calls != round + 1 || cudaGetLastError() != cudaSuccess;
    }
    cudaFreeHost(host), cudaStreamDestroy(side), cudaEventDestroy(event);
    return NULL;
}

static void *use_own_graphs(void *wrong) {
    int *x = NULL, result = 0;
    atomic_int calls = 0;
    cudaStream_t stream = NULL;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int round = 1; round <= ROUNDS / 5; round++) {
        cudaGraph_t graph = NULL;
        cudaGraphExec_t executable = NULL;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
        cudaMallocAsync((void **)&x, sizeof *x, stream);
        cudaMemcpyAsync(x, &result, sizeof *x, cudaMemcpyHostToDevice, stream);
        increment(stream, x, 1, 1, 0);
        cudaMemcpyAsync(&result, x, sizeof *x, cudaMemcpyDeviceToHost, stream);
        cudaFreeAsync(x, stream);
        cudaLaunchHostFunc(stream, count_call, &calls);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&executable, graph, 0), cudaGraphDestroy(graph);
        for (int i = 0; i < 3; i++) cudaGraphLaunch(executable, stream);
        cudaGraphExecDestroy(executable);
        cudaStreamSynchronize(stream);
        *(int *)wrong += result != 3 * round || calls != 3 * round || cudaGetLastError() != cudaSuccess;
    }
    cudaStreamDestroy(stream);
    return NULL;
}

static void run_on_many_threads(void *(*work)(void *wrong)) {
    pthread_t threads[THREADS];
    int wrong[THREADS] = {0};
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &wrong[i]), 0);
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++) assert_int_equal(wrong[i], 0);
    assert_string_equal(take_rule(), "none");
}

TEST(many_threads_use_their_own_streams) {
    run_on_many_threads(use_own_stream);
}

TEST(many_threads_use_their_own_graphs) {
    run_on_many_threads(use_own_graphs);
}

static pthread_barrier_t meeting;

static void meet(const void *unused) {
    (void)unused;
    pthread_barrier_wait(&meeting);
}

static void *queue_meeting(void *unused) {
    struct call call = call_begin("meet");
    call_require_stream(&call, cudaStreamPerThread);
    library_queue(&call, NULL, 0, (struct library_work){meet, "", .size = 1});
    call_end(&call);
    cudaStreamSynchronize(cudaStreamPerThread);
    return unused;
}

/* Behind one lock, neither would ever end. */
TEST(the_work_of_two_threads_runs_together) {
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, queue_meeting, NULL), 0);
    queue_meeting(NULL);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

int main(void) {
    channel_set_listener(listen);
    const struct CMUnitTest tests[] = {cmocka_unit_test(operands_are_checked),
                                       cmocka_unit_test(a_library_can_read_ahead),
                                       cmocka_unit_test(many_threads_use_their_own_streams),
                                       cmocka_unit_test(many_threads_use_their_own_graphs),
                                       cmocka_unit_test(the_work_of_two_threads_runs_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
