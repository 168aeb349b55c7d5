// __syncwarp orders the lanes of its mask, and no others.
#include "scenario.cuh"

__global__ void read_across(int *out, unsigned distance) {
    __shared__ int cells[64];
    cells[threadIdx.x] = threadIdx.x;
    __syncwarp();
    if (threadIdx.x >= 32) out[threadIdx.x] = cells[threadIdx.x ^ distance]; //! read_across_warps: data-race
}
SCENARIO(read_across_warps) { read_across<<<1, 64>>>(zeros<int>(64), faulty ? 32 : 16); }

__global__ void overwrite(int *out, unsigned readers) {
    __shared__ int cell;
    if (threadIdx.x == 0) cell = 1;
    __syncthreads();
    if (threadIdx.x >= 96 - readers) out[threadIdx.x] = cell;
    __syncwarp();
    if (threadIdx.x == 95) cell = 2; //! write_after_two_warps_read: data-race
}
SCENARIO(write_after_two_warps_read) { overwrite<<<1, 96>>>(zeros<int>(96), faulty ? 33 : 32); }

__global__ void in_halves(int *out, unsigned distance) {
    __shared__ int cells[32];
    cells[threadIdx.x] = threadIdx.x;
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    if (threadIdx.x >= 16) out[threadIdx.x] = cells[threadIdx.x ^ distance]; //! read_across_masks: data-race
}
SCENARIO(read_across_masks) { in_halves<<<1, 32>>>(zeros<int>(32), faulty ? 16 : 8); }

__global__ void reduce(int *out, bool second_sync) {
    __shared__ int cells[64];
    int sum = cells[threadIdx.x] = threadIdx.x;
    __syncwarp();
    for (int distance = 16; distance; distance /= 2) {
        sum += cells[threadIdx.x ^ distance];
        __syncwarp();
        cells[threadIdx.x] = sum; //! one_sync_in_each_step: data-race
        if (second_sync) __syncwarp();
    }
    out[blockIdx.x * 64 + threadIdx.x] = sum;
}
SCENARIO(one_sync_in_each_step) { reduce<<<3, 64>>>(zeros<int>(192), !faulty); }

struct Flagged {
    bool flag;
    char other;
};
__global__ void shuffle_struct(int *out, bool faulty) {
    union {
        Flagged parts;
        unsigned word;
    } own, next;
    own.parts.flag = threadIdx.x & 1;
    next.word = __shfl_xor_sync(~0U, own.word, 1);
    if (faulty ? next.parts.other : next.parts.flag) out[threadIdx.x] = 1; //! shuffled_member: uninitialised-branch
}
SCENARIO(shuffled_member) { shuffle_struct<<<1, 32>>>(zeros<int>(32), faulty); }
