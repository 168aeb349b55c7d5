// Scopes, locks, hand-overs and grid barriers. Each twin also checks its result.
#include "scenario.cuh"

#include <cooperative_groups.h>

static void expect(const int *on_device, int wanted) {
    int value = 0;
    cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    if (value != wanted) fprintf(stderr, "%d, not %d\n", value, wanted);
}

// ---- Scopes ----

__global__ void count_in_block(int *counter) {
    if (threadIdx.x == 0) atomicAdd_block(counter, 1); //! atomic_too_narrow: data-race
}
SCENARIO(atomic_too_narrow) { count_in_block<<<faulty ? 8 : 1, 32>>>(zeros<int>(1)); }

enum Fence { NONE, BLOCK, DEVICE };
template <Fence fence> __device__ void fence_for() {
    if (fence == BLOCK) __threadfence_block();
    if (fence == DEVICE) __threadfence();
}

template <Fence acquire, Fence release> __global__ void add_under_lock(int *lock, int *sum) {
    if (threadIdx.x % 32) return;
    while (atomicCAS(lock, 0, 1)) {}
    fence_for<acquire>();
    *sum += 1; //! lock_without_release: data-race //! lock_too_narrow: data-race //! lock_without_acquire: missing-acquire
    fence_for<release>();
    atomicExch(lock, 0);
}
template <Fence acquire, Fence release> void add_up(bool faulty) {
    int *sum = zeros<int>(1);
    (faulty ? add_under_lock<acquire, release> : add_under_lock<DEVICE, DEVICE>)<<<20, 64>>>(zeros<int>(1), sum);
    if (!faulty) expect(sum, 40);
}
SCENARIO(lock_without_release) { add_up<DEVICE, NONE>(faulty); }
SCENARIO(lock_too_narrow) { add_up<BLOCK, BLOCK>(faulty); }
SCENARIO(lock_without_acquire) { add_up<NONE, DEVICE>(faulty); }

// ---- Hand-overs ----

// The reader must wait on the flag that the writer sets, however far apart the two flags lie.
__global__ void hand_over(int *flags, int *data, int *out, int awaited) {
    if (blockIdx.x == 0) {
        atomicExch(&flags[0], 1);
        *data = 7;
        __threadfence();
        atomicExch(&flags[64], 1);
    } else {
        while (!atomicAdd(&flags[awaited], 0)) {}
        __threadfence();
        *out = *data; //! wrong_flag: data-race
    }
}
SCENARIO(wrong_flag) { hand_over<<<2, 1>>>(zeros<int>(65), zeros<int>(1), zeros<int>(1), faulty ? 0 : 64); }

__global__ void last_block_sums(unsigned *tickets, volatile int *parts, int *sum, unsigned last) {
    parts[blockIdx.x] = 1;
    __threadfence();
    if (atomicInc(tickets, gridDim.x) != last) return;
    for (unsigned block = 0; block < gridDim.x; block++) *sum += parts[block]; //! wrong_ticket: data-race
}
SCENARIO(wrong_ticket) {
    int *sum = zeros<int>(1);
    last_block_sums<<<8, 1>>>(zeros<unsigned>(1), zeros<int>(8), sum, faulty ? 6 : 7);
    if (!faulty) expect(sum, 8);
}

// ---- Waiting for other blocks ----

__global__ void meet(int *arrived) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {} //! lucky_meeting: wait-for-later-group //! meeting_too_large: endless-wait
}
static void meet_of(unsigned blocks, bool cooperative) {
    int *arrived = zeros<int>(1);
    void *arguments[] = {&arrived};
    if (cooperative)
        cudaLaunchCooperativeKernel(meet, blocks, 1, arguments);
    else
        meet<<<blocks, 1>>>(arrived);
}
SCENARIO(lucky_meeting) { meet_of(16, !faulty); }
SCENARIO(meeting_too_large) { meet_of(faulty ? 1000 : 4, false); }

__global__ void rotate(int *x, int skipping) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (int round = 0; round < 3; round++) {
        int next = x[(grid.thread_rank() + 1) % grid.size()];
        if (blockIdx.x == skipping) return;
        grid.sync(); //! block_misses_grid_barrier: grid-barrier
        x[grid.thread_rank()] = next + 1;
        grid.sync();
    }
}
static void rotate_in(unsigned blocks, int skipping, bool faulty) {
    int *x = zeros<int>(blocks * 1024);
    void *arguments[] = {&x, &skipping};
    cudaLaunchCooperativeKernel(rotate, blocks, 1024, arguments); //! grid_too_large: cuda-launch-configuration
    if (!faulty) expect(x, 3);
}
SCENARIO(block_misses_grid_barrier) { rotate_in(8, faulty ? 5 : -1, faulty); }
SCENARIO(grid_too_large) { rotate_in(faulty ? 9 : 8, -1, faulty); }

// ---- Lock step ----

template <bool synced> __global__ void sum_in_warp(int *sum) {
    __shared__ volatile int cells[64];
    cells[threadIdx.x] = 1;
    cells[threadIdx.x + 32] = 0;
    __syncthreads();
    for (int step = 16; step; step /= 2) {
        int other = cells[threadIdx.x + step];
        if (synced) __syncwarp();
        cells[threadIdx.x] += other; //! counts_on_lock_step: data-race
        if (synced) __syncwarp();
    }
    if (threadIdx.x == 0) *sum = cells[0];
}
SCENARIO(counts_on_lock_step) {
    int *sum = zeros<int>(1), value = 0;
    (faulty ? sum_in_warp<false> : sum_in_warp<true>)<<<1, 32>>>(sum);
    cudaMemcpy(&value, sum, sizeof value, cudaMemcpyDeviceToHost);
    if (value != 32) abort();
}

// The same without volatile. On a GPU each thread still reads before any writes.
template <bool synced> __global__ void sum_in_every_lane(int *sums) {
    __shared__ int cells[32];
    cells[threadIdx.x] = 1;
    __syncwarp();
    for (int step = 16; step; step /= 2) {
        int other = cells[threadIdx.x ^ step];
        if (synced) __syncwarp();
        cells[threadIdx.x] += other; //! counts_on_lock_step_without_volatile: data-race
        __syncwarp();
    }
    sums[32 * blockIdx.x + threadIdx.x] = cells[threadIdx.x];
}
SCENARIO(counts_on_lock_step_without_volatile) {
    int *sums = zeros<int>(96), values[96];
    for (int launch = 0; launch < 3; launch++) {
        (faulty ? sum_in_every_lane<false> : sum_in_every_lane<true>)<<<3, 32>>>(sums);
        cudaMemcpy(values, sums, sizeof values, cudaMemcpyDeviceToHost);
        for (int value : values)
            if (value != 32) abort();
    }
}

// On a GPU the later store stands, although a later lane makes the earlier one.
template <bool synced> __global__ void overwrite_in_warp(int *out) {
    __shared__ int cells[32];
    cells[threadIdx.x] = 0;
    if (synced) __syncwarp();
    if (threadIdx.x == 0) cells[16] = 7; //! stores_count_on_lock_step: data-race
    __syncthreads();
    if (threadIdx.x == 0) *out = cells[16];
}
SCENARIO(stores_count_on_lock_step) {
    int *out = zeros<int>(1), value = 0;
    (faulty ? overwrite_in_warp<false> : overwrite_in_warp<true>)<<<1, 32>>>(out);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    if (value != 7) abort();
}

// On a GPU the warp meets again after the branch, so every lane reads what one has stored.
template <bool synced> __global__ void broadcast_in_warp(int *out, unsigned writer) {
    __shared__ int cell;
    if (threadIdx.x == writer) cell = 5;
    if (synced) __syncwarp();
    out[threadIdx.x] = cell; //! broadcast_counts_on_lock_step: data-race
    __syncthreads();
}
SCENARIO(broadcast_counts_on_lock_step) {
    int *out = zeros<int>(32), values[32];
    for (unsigned writer : {0, 17, 31}) {
        (faulty ? broadcast_in_warp<false> : broadcast_in_warp<true>)<<<1, 32>>>(out, writer);
        cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
        for (int value : values)
            if (value != 5) abort();
    }
}

// ---- A wait whose flag passes through shared memory ----

__global__ void wait_as_block(int *flag, int *data, int *out, bool fenced) {
    __shared__ int seen;
    if (blockIdx.x == 1 && threadIdx.x == 0) {
        *data = 7;
        if (fenced) __threadfence();
        atomicExch(flag, 1);
    }
    do {
        __syncthreads();
        if (threadIdx.x == 0) seen = atomicAdd(flag, 0);
        __syncthreads();
    } while (!seen);
    __threadfence();
    if (blockIdx.x == 0) out[threadIdx.x] = *data; //! block_waits_together: data-race
}
SCENARIO(block_waits_together) {
    int *out = zeros<int>(64);
    wait_as_block<<<2, 64>>>(zeros<int>(1), zeros<int>(1), out, !faulty);
    if (!faulty) expect(out + 63, 7);
}

// In reverse, more blocks would wait than fit on the device.
__global__ void chain(int *flags, int *data, int turn) {
    __shared__ int seen;
    do {
        __syncthreads();
        if (threadIdx.x == 0) seen = !blockIdx.x || atomicAdd(&flags[blockIdx.x - 1], 0);
        __syncthreads();
    } while (!seen);
    if (threadIdx.x) return;
    __threadfence();
    if (turn == 0) atomicExch(&flags[blockIdx.x], 1);
    data[blockIdx.x + 1] = data[blockIdx.x] + 1; //! long_chain: data-race
    __threadfence();
    if (turn == 1) atomicExch(&flags[blockIdx.x], 1);
}
SCENARIO(long_chain) {
    int *data = zeros<int>(301);
    chain<<<300, 32>>>(zeros<int>(300), data, !faulty);
    if (!faulty) expect(data + 300, 300);
}
