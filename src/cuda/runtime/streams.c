/* Streams, events and host functions. */
#include "cuda/core/event.h"
#include "cuda/core/host_function.h"

static cudaError_t create_stream(const char *name, cudaStream_t *stream, unsigned flags, int priority) {
    struct call call = call_begin(name);
    stream_create(&call, stream, flags, priority);
    return call_end(&call);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return create_stream(__func__, stream, cudaStreamDefault, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags) {
    return create_stream(__func__, stream, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority) {
    return create_stream(__func__, stream, flags, priority);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    struct call call = call_begin(__func__);
    stream_destroy(&call, stream);
    return call_end(&call);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags) {
    struct call call = call_begin(__func__);
    unsigned found = stream_flags(&call, stream);
    if (call_require_pointer(&call, flags, "the flags")) *flags = found;
    return call_end(&call);
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    struct call call = call_begin(__func__);
    stream_flags(&call, stream);
    if (call_require_pointer(&call, device, "the device")) *device = 0;
    return call_end(&call);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    struct call call = call_begin(__func__);
    int found = stream_priority(&call, stream);
    if (call_require_pointer(&call, priority, "the priority")) *priority = found;
    return call_end(&call);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    struct call call = call_begin(__func__);
    stream_synchronise(&call, stream);
    return call_end(&call);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    struct call call = call_begin(__func__);
    stream_query(&call, stream);
    return call_end(&call);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    struct call call = call_begin(__func__);
    stream_wait_for_event(&call, stream, event, flags);
    return call_end(&call);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned int flags) {
    struct call call = call_begin(__func__);
    call_require_flags(&call, flags, 0);
    host_function_queue(&call, stream, (struct host_function){.with_status = callback, .data = data});
    return call_end(&call);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    struct call call = call_begin(__func__);
    host_function_queue(&call, stream, (struct host_function){.plain = function, .data = data});
    return call_end(&call);
}

/* ---- Events ---- */

static cudaError_t create_event(const char *name, cudaEvent_t *event, unsigned flags) {
    struct call call = call_begin(name);
    event_create(&call, event, flags);
    return call_end(&call);
}

static cudaError_t record(const char *name, cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    struct call call = call_begin(name);
    event_record(&call, event, stream, flags);
    return call_end(&call);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return create_event(__func__, event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) {
    return create_event(__func__, event, flags);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return record(__func__, event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned int flags) {
    return record(__func__, event, stream, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    struct call call = call_begin(__func__);
    event_destroy(&call, event);
    return call_end(&call);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    struct call call = call_begin(__func__);
    event_synchronise(&call, event);
    return call_end(&call);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    struct call call = call_begin(__func__);
    event_query(&call, event);
    return call_end(&call);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    struct call call = call_begin(__func__);
    events_elapsed(&call, milliseconds, start, end);
    return call_end(&call);
}
