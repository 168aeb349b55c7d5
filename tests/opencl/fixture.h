/* What each test of the API starts with. The names are global so that the rule pages' examples stay short. */
#pragma once
#include "base/array.h"
#include "opencl/khronos.h"

enum { ITEMS = 16 };

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;
extern cl_kernel kernel; /* increment(global int *values), with `buffer` as its argument */
extern cl_mem buffer;    /* ITEMS ints, counting from 0 */
extern int data[ITEMS];  /* likewise */
extern const size_t items;

void fixture_open(void);
void fixture_close(void);

/* Each ends the test if it fails. */
#define CHECK(condition) fixture_check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == CL_SUCCESS)
void fixture_check(bool holds, const char *text, const char *file, int line);

cl_program program_from(const char *source, const char *options);
cl_program reloaded(cl_program built);     /* from its binary, and not yet built */
cl_kernel kernel_from(const char *source); /* its only kernel */
cl_command_queue new_queue(cl_command_queue_properties properties);
cl_mem new_buffer(size_t size);                /* uninitialised */
cl_mem new_image(size_t width, size_t height); /* CL_RGBA and CL_UNORM_INT8, all zeros */
void *new_fine(size_t size);                   /* shared memory that starts like `data`, and is no larger */
cl_mem sub_buffer(cl_mem parent, size_t origin, size_t size);
cl_int status_of(cl_event event);
/* Polls until the event is over, so that it runs on the driver's own thread. */
cl_int poll_event(cl_event event);

void on_another_thread(void (*work)(void));
/* Until each thread has often found the other inside `work`. */
void repeat_on_two_threads(void (*work)(void));
