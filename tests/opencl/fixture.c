#include "fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
cl_kernel kernel;
cl_mem buffer;
int data[ITEMS];
const size_t items = ITEMS;

void fixture_check(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    abort();
}

static void *made(void *object) {
    CHECK(object != NULL);
    return object;
}

void fixture_open(void) {
    CHECK(setenv("OCL_ICD_VENDORS", DRIVER, 1) == 0 && setenv("OCL_ICD_FILENAMES", DRIVER, 1) == 0);
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = made(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    queue = new_queue(0);
    program = program_from("kernel void increment(global int *values) { values[get_global_id(0)]++; }", "");
    kernel = made(clCreateKernel(program, "increment", NULL));
    for (int i = 0; i < ITEMS; i++) data[i] = i;
    buffer = made(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL));
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
}

void fixture_close(void) {
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
}

cl_program program_from(const char *source, const char *options) {
    cl_program built = made(clCreateProgramWithSource(context, 1, &source, NULL, NULL));
    OK(clBuildProgram(built, 0, NULL, options, NULL, NULL));
    return built;
}

cl_program reloaded(cl_program built) {
    size_t size = 0;
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = made(malloc(size));
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program copy =
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    return made(copy);
}

cl_kernel kernel_from(const char *source) {
    cl_program built = program_from(source, "-cl-kernel-arg-info");
    cl_kernel only = NULL;
    OK(clCreateKernelsInProgram(built, 1, &only, NULL));
    OK(clReleaseProgram(built));
    return only;
}

cl_command_queue new_queue(cl_command_queue_properties properties) {
    return made(clCreateCommandQueue(context, device, properties, NULL));
}

cl_mem new_buffer(size_t size) {
    return made(clCreateBuffer(context, 0, size, NULL, NULL));
}

cl_mem new_image(size_t width, size_t height) {
    void *zeros = made(calloc(width * height, 4));
    cl_mem image = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                   width, height, 0, zeros, NULL);
    free(zeros);
    return made(image);
}

void *new_fine(size_t size) {
    void *memory = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    CHECK(memory && size <= sizeof data);
    return memcpy(memory, data, size);
}

cl_mem sub_buffer(cl_mem parent, size_t origin, size_t size) {
    return made(
        clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, NULL));
}

cl_int status_of(cl_event event) {
    cl_int status = CL_QUEUED;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

cl_int poll_event(cl_event event) {
    while (status_of(event) > CL_COMPLETE) sched_yield();
    return status_of(event);
}

struct job {
    void (*work)(void);
    atomic_uint threads, meetings;
    atomic_uint steps[2]; /* of each thread; odd while it is inside `work` */
};

static void *run_once(void *job) {
    ((struct job *)job)->work();
    return NULL;
}

void on_another_thread(void (*work)(void)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_once, &(struct job){.work = work}) == 0 &&
          pthread_join(thread, NULL) == 0);
}

/* A thread that is merely asleep inside `work` is met only once. */
static void *run_until_met(void *shared) {
    enum { MEETINGS = 200 };
    struct job *job = shared;
    unsigned me = job->threads++, last_met = 0;
    while (job->meetings < MEETINGS) {
        unsigned other = job->steps[!me];
        if (other % 2 && other != last_met) job->meetings++;
        last_met = other;
        job->steps[me]++;
        job->work();
        job->steps[me]++;
    }
    return NULL;
}

void repeat_on_two_threads(void (*work)(void)) {
    struct job job = {.work = work};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_until_met, &job) == 0);
    run_until_met(&job);
    CHECK(pthread_join(thread, NULL) == 0);
}
