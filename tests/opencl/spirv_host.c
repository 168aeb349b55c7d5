/* spirv_host MODULE ITEMS [FACTOR]: runs the module's kernel on the numbers 1 to 4, and prints them. */
#include "base/file.h"
#include "opencl/khronos.h"

#include <stdio.h>
#include <stdlib.h>

enum { FACTOR_ID = 7, REFUSED = 70 };

int main(int count, char **arguments) {
    struct text module = {0};
    if (count < 3 || !file_read(arguments[1], SIZE_MAX, &module)) return REFUSED;
    cl_uint values[] = {1, 2, 3, 4};
    cl_ulong factor = count > 3 ? strtoul(arguments[3], NULL, 0) : 0;
    size_t factor_size = factor > UINT32_MAX ? sizeof(cl_ulong) : sizeof(cl_uint);
    size_t items = strtoul(arguments[2], NULL, 10);
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), (void *)&device, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithIL(context, module.data, module.length, NULL);
    text_free(&module);
    if (!program ||
        (factor && clSetProgramSpecializationConstant(program, FACTOR_ID, factor_size, &factor)) ||
        clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
        return REFUSED;
    cl_kernel kernel = NULL;
    clCreateKernelsInProgram(program, 1, &kernel, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    printf("%u %u %u %u\n", values[0], values[1], values[2], values[3]);
}
