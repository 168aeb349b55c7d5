/* list_host [short|walk|over]: sums a list in shared virtual memory, whose nodes are an allocation that is no
 * argument. With `short` that lacks its last bytes. With `walk` the kernel stores no pointer. With `over` its
 * argument is a buffer over the memory, and half of a pointer is overwritten.
 */
#include "opencl/khronos.h"

#include <stdio.h>
#include <string.h>

enum { NODES = 4 };

struct node {
    struct node *next;
    cl_long value;
};

static const char *source =
    "#ifndef WRONG\n#define WRONG 0\n#endif\n"
    "struct node { global struct node *next; long value; };\n"
    "kernel void sum(global struct node *head) {\n"
    "    for (global struct node *at = head->next; at; at = at->next) head->value += at->value++ + WRONG;\n"
    "#ifdef OVER\n    *(global int *)&head->next = 1;\n#elif !defined WALK\n    head->next = "
    "head->next->next;\n#endif\n"
    "}\n";

int main(int count, char **arguments) {
    const char *way = count > 1 ? arguments[1] : "";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL,
                   strcmp(way, "walk") == 0   ? "-DWALK"
                   : strcmp(way, "over") == 0 ? "-DOVER"
                                              : NULL,
                   NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "sum", NULL);
    const size_t missing = strcmp(way, "short") == 0 ? sizeof(cl_long) : 0;
    struct node *heads = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof *heads, 0),
                *nodes =
                    clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, NODES * sizeof *nodes - missing, 0);
    heads[0] = heads[1] = (struct node){nodes, 0};
    for (int i = 0; i < NODES; i++) nodes[i].next = i + 1 < NODES ? &nodes[i + 1] : NULL;
    for (int i = 0; i < NODES - (missing > 0); i++) nodes[i].value = i + 1;
    clSetKernelArgSVMPointer(kernel, 0, &heads[1]);
    cl_mem over = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof *heads, heads, NULL);
    if (strcmp(way, "over") == 0) clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&over);
    clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), (void *)&nodes);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    clFinish(queue);
    printf("%ld %td\n", (long)heads[1].value, heads[1].next - nodes);
}
