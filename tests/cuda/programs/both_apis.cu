// Reads a result of CUDA's and one of OpenCL's without waiting for either, the second through a system call.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <csignal>
#include <cstdio>
#include <unistd.h>

__global__ void seven(int *out) { *out = 7; }

extern "C" int run() {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    int *fine = (int *)clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0), *managed, five = 5, ends[2];
    cudaMallocManaged(&managed, 64);
    managed[1] = 3;
    seven<<<1, 1>>>(managed);
    clEnqueueSVMMemFill(queue, fine, &five, sizeof five, sizeof five, 0, nullptr, nullptr);

    int *to = fine + 1, *from = managed + 1, filled = 0;
    asm volatile("movsl" : "+D"(to), "+S"(from) : : "memory");
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    pipe(ends), write(ends[1], fine, sizeof filled), read(ends[0], &filled, sizeof filled);
    printf("%d %d %d blocked=%d\n", managed[0], filled, fine[1], sigismember(&blocked, SIGINT));
    return 0;
}
