/* Cooperative groups: the grid, the cluster, the block, its tiles, and the threads that arrive together. */
#pragma once
#define _COOPERATIVE_GROUPS_H_ /* programs test for it */
#include "cuda_runtime.h"

#ifdef __CUDA__
#pragma clang system_header

#define ASSAY_MEMBER ASSAY_INLINE __device__

/* Waits for the others of a tile that is wider than a warp, and gives the sum of their terms. */
extern "C" __device__ unsigned __assay_sync_part_wait_tile(unsigned width, unsigned term);

namespace cooperative_groups {

/* Any group: the whole block, a tile of several warps, or some lanes of one. */
class thread_group {
  public:
    ASSAY_MEMBER void sync() const {
        if (lanes)
            __syncwarp(lanes);
        else if (wide_size)
            __assay_sync_part_wait_tile(wide_size, 0);
        else
            __syncthreads();
    }
    ASSAY_MEMBER unsigned size() const {
        return lanes ? __popc(lanes) : wide_size ? wide_size : blockDim.x * blockDim.y * blockDim.z;
    }
    ASSAY_MEMBER unsigned num_threads() const {
        return size();
    }
    ASSAY_MEMBER unsigned thread_rank() const {
        return lanes ? __popc(lanes & ((1U << lane()) - 1)) : __assay::thread_rank() & (wide_size - 1);
    }

    ASSAY_MEMBER explicit thread_group(unsigned members, unsigned width = 0)
        : lanes(members), wide_size(width) {
    }
    ASSAY_DEVICE unsigned lane() {
        return __assay::thread_rank() % warpSize;
    }
    /* The lane of the member with this rank. */
    ASSAY_MEMBER unsigned lane_of(unsigned rank) const {
        unsigned rest = lanes;
        for (; rank; rank--) rest &= rest - 1;
        return __ffs(rest) - 1;
    }
    /* The lanes of the `width` members, counted from a multiple of `width`, that this thread is among. */
    ASSAY_MEMBER unsigned tile_lanes(unsigned width) const {
        if (!lanes) return ~0U >> (warpSize - width) << (lane() & -width);
        unsigned first = thread_rank() & -width, tile = 0;
        for (unsigned rank = first; rank < min(first + width, size()); rank++) tile |= 1U << lane_of(rank);
        return tile;
    }

    unsigned lanes, wide_size; /* both are 0 for the block */
};

class thread_block : public thread_group {
  public:
    ASSAY_MEMBER thread_block() : thread_group(0) {
    }
    ASSAY_DEVICE void sync() {
        __syncthreads();
    }
    ASSAY_DEVICE unsigned size() {
        return blockDim.x * blockDim.y * blockDim.z;
    }
    ASSAY_DEVICE unsigned thread_rank() {
        return __assay::thread_rank();
    }
    ASSAY_DEVICE dim3 group_index() {
        return blockIdx;
    }
    ASSAY_DEVICE dim3 thread_index() {
        return threadIdx;
    }
    ASSAY_DEVICE dim3 group_dim() {
        return blockDim;
    }
    ASSAY_DEVICE dim3 dim_threads() {
        return blockDim;
    }
};

/* Some lanes of a warp. Shuffles and ballots count in ranks, not lanes. */
class coalesced_group : public thread_group {
  public:
    ASSAY_MEMBER explicit coalesced_group(unsigned members, unsigned rank = 0, unsigned count = 1)
        : thread_group(members), rank_in_parent(rank), siblings(count) {
    }
    ASSAY_MEMBER void sync() const {
        __syncwarp(lanes);
    }
    ASSAY_MEMBER unsigned meta_group_rank() const {
        return rank_in_parent;
    }
    ASSAY_MEMBER unsigned meta_group_size() const {
        return siblings;
    }
    template <class T> ASSAY_MEMBER T shfl(T value, unsigned rank) const {
        return from_lane(value, lane_of(rank % size()));
    }
    template <class T> ASSAY_MEMBER T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() >= delta ? thread_rank() - delta : thread_rank());
    }
    template <class T> ASSAY_MEMBER T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + delta < size() ? thread_rank() + delta : thread_rank());
    }
    ASSAY_MEMBER int any(int predicate) const {
        return __any_sync(lanes, predicate);
    }
    ASSAY_MEMBER int all(int predicate) const {
        return __all_sync(lanes, predicate);
    }
    ASSAY_MEMBER unsigned ballot(int predicate) const {
        return as_ranks(__ballot_sync(lanes, predicate));
    }
    template <class T> ASSAY_MEMBER unsigned match_any(T value) const {
        return as_ranks(__match_any_sync(lanes, value));
    }
    template <class T> ASSAY_MEMBER unsigned match_all(T value, int &all_equal) const {
        return as_ranks(__match_all_sync(lanes, value, &all_equal));
    }

  protected:
    template <class T> ASSAY_MEMBER T from_lane(T value, unsigned source) const {
        constexpr size_t piece = alignof(T) < 4 ? alignof(T) : 4;
        for (size_t offset = 0; offset < sizeof(T); offset += piece) {
            unsigned word = 0;
            __builtin_memcpy(&word, (char *)&value + offset, piece);
            word = __shfl_sync(lanes, word, source);
            __builtin_memcpy((char *)&value + offset, &word, piece);
        }
        return value;
    }

  private:
    ASSAY_MEMBER unsigned as_ranks(unsigned chosen) const {
        unsigned ranks = 0, rank = 0;
        for (unsigned rest = lanes; rest; rest &= rest - 1, rank++)
            ranks |= unsigned((chosen & rest & -rest) != 0) << rank;
        return ranks;
    }

    unsigned rank_in_parent, siblings;
};

template <unsigned width, bool is_wide = (width > 32)> class tile_of_width : public coalesced_group {
  public:
    ASSAY_MEMBER tile_of_width(unsigned rank, unsigned count)
        : coalesced_group(thread_block().tile_lanes(width), rank, count) {
    }
    ASSAY_DEVICE constexpr unsigned size() {
        return width;
    }
    ASSAY_DEVICE constexpr unsigned num_threads() {
        return width;
    }
    ASSAY_DEVICE unsigned thread_rank() {
        return __assay::thread_rank() % width;
    }
    /* These take their operands as the warp's own shuffles do, with the tile's width. */
    template <class T> ASSAY_MEMBER T shfl(T value, unsigned rank) const {
        return from_lane(value, (lane() & -width) + rank % width);
    }
    template <class T> ASSAY_MEMBER T shfl_up(T value, unsigned delta) const {
        delta %= warpSize;
        return shfl(value, thread_rank() >= delta ? thread_rank() - delta : thread_rank());
    }
    template <class T> ASSAY_MEMBER T shfl_down(T value, unsigned delta) const {
        delta %= warpSize;
        return shfl(value, thread_rank() + delta < width ? thread_rank() + delta : thread_rank());
    }
    template <class T> ASSAY_MEMBER T shfl_xor(T value, unsigned flipped) const {
        unsigned source = lane() ^ flipped % warpSize;
        return from_lane(value, source <= (lane() | (width - 1)) ? source : lane());
    }
};

template <unsigned width> class tile_of_width<width, true> : public thread_group {
  public:
    ASSAY_MEMBER tile_of_width(unsigned rank, unsigned count)
        : thread_group(0, width), rank_in_parent(rank), siblings(count) {
    }
    ASSAY_DEVICE void sync() {
        sum(0);
    }
    ASSAY_DEVICE constexpr unsigned size() {
        return width;
    }
    ASSAY_DEVICE constexpr unsigned num_threads() {
        return width;
    }
    ASSAY_DEVICE unsigned thread_rank() {
        return __assay::thread_rank() % width;
    }
    ASSAY_MEMBER unsigned meta_group_rank() const {
        return rank_in_parent;
    }
    ASSAY_MEMBER unsigned meta_group_size() const {
        return siblings;
    }
    ASSAY_DEVICE int any(int predicate) {
        return sum(predicate != 0) != 0;
    }
    ASSAY_DEVICE int all(int predicate) {
        return sum(predicate == 0) == 0;
    }
    /* All must name the same rank. */
    template <class T> ASSAY_DEVICE T shfl(T value, unsigned rank) {
        constexpr size_t piece = alignof(T) < 4 ? alignof(T) : 4;
        for (size_t offset = 0; offset < sizeof(T); offset += piece) {
            unsigned word = 0;
            if (thread_rank() == rank % width) __builtin_memcpy(&word, (char *)&value + offset, piece);
            word = sum(word);
            __builtin_memcpy((char *)&value + offset, &word, piece);
        }
        return value;
    }

  private:
    ASSAY_DEVICE unsigned sum(unsigned term) {
        return __assay_sync_part_wait_tile(width, term);
    }

    unsigned rank_in_parent, siblings;
};

template <unsigned width, class Parent = void> class thread_block_tile : public tile_of_width<width> {
    static_assert(width && width <= 1024 && !(width & (width - 1)), "a tile's size must be a power of two");

  public:
    ASSAY_MEMBER thread_block_tile(unsigned rank, unsigned count) : tile_of_width<width>(rank, count) {
    }
    template <class Other>
    ASSAY_MEMBER thread_block_tile(const thread_block_tile<width, Other> &tile) : tile_of_width<width>(tile) {
    }
};

/* Wide tiles need no memory here. */
template <unsigned threads = 1024> struct block_tile_memory {};

class cluster_group {
  public:
    struct arrival_token {};

    ASSAY_DEVICE arrival_token barrier_arrive() {
        __cluster_barrier_arrive();
        return {};
    }
    ASSAY_DEVICE void barrier_wait(arrival_token && = {}) {
        __cluster_barrier_wait();
    }
    ASSAY_DEVICE void sync() {
        barrier_wait(barrier_arrive());
    }
    ASSAY_DEVICE dim3 block_index() {
        return __clusterRelativeBlockIdx();
    }
    ASSAY_DEVICE unsigned block_rank() {
        return __clusterRelativeBlockRank();
    }
    ASSAY_DEVICE dim3 dim_blocks() {
        return __clusterDim();
    }
    ASSAY_DEVICE unsigned num_blocks() {
        return __clusterSizeInBlocks();
    }
    ASSAY_DEVICE dim3 thread_index() {
        const dim3 block = block_index();
        return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                    block.z * blockDim.z + threadIdx.z);
    }
    ASSAY_DEVICE unsigned thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    ASSAY_DEVICE dim3 dim_threads() {
        const dim3 blocks = dim_blocks();
        return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
    }
    ASSAY_DEVICE unsigned num_threads() {
        return num_blocks() * thread_block::size();
    }
    ASSAY_DEVICE unsigned size() {
        return num_threads();
    }
    template <class T> ASSAY_DEVICE T *map_shared_rank(T *pointer, int rank) {
        return (T *)__cluster_map_shared_rank((const void *)pointer, rank);
    }
    ASSAY_DEVICE unsigned query_shared_rank(const void *pointer) {
        return __cluster_query_shared_rank(pointer);
    }
};

class grid_group {
  public:
    ASSAY_DEVICE void sync() {
        __syncthreads();
        __assay_sync_grid();
    }
    ASSAY_DEVICE dim3 block_index() {
        return blockIdx;
    }
    ASSAY_DEVICE dim3 dim_blocks() {
        return gridDim;
    }
    ASSAY_DEVICE dim3 group_dim() {
        return gridDim;
    }
    ASSAY_DEVICE dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }
    ASSAY_DEVICE dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
    ASSAY_DEVICE dim3 cluster_index() {
        return __clusterIdx();
    }
    ASSAY_DEVICE dim3 dim_clusters() {
        return __clusterGridDimInClusters();
    }
    ASSAY_DEVICE unsigned long long num_clusters() {
        return num_blocks() / cluster_group::num_blocks();
    }
    ASSAY_DEVICE unsigned long long cluster_rank() {
        const dim3 index = cluster_index(), count = dim_clusters();
        return ((unsigned long long)index.z * count.y + index.y) * count.x + index.x;
    }
    ASSAY_DEVICE unsigned long long num_blocks() {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    ASSAY_DEVICE unsigned long long block_rank() {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    ASSAY_DEVICE unsigned long long size() {
        return num_blocks() * thread_block::size();
    }
    ASSAY_DEVICE unsigned long long num_threads() {
        return size();
    }
    ASSAY_DEVICE unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
};

ASSAY_DEVICE grid_group this_grid() {
    return grid_group();
}
ASSAY_DEVICE cluster_group this_cluster() {
    return cluster_group();
}
template <unsigned threads> ASSAY_DEVICE thread_block this_thread_block(block_tile_memory<threads> &) {
    return thread_block();
}
ASSAY_DEVICE thread_block this_thread_block() {
    return thread_block();
}
ASSAY_DEVICE thread_block_tile<1> this_thread() {
    return thread_block_tile<1>(0, 1);
}
ASSAY_DEVICE coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}

template <unsigned width, class Parent>
ASSAY_DEVICE thread_block_tile<width, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<width, Parent>(parent.thread_rank() / width,
                                            (parent.size() + width - 1) / width);
}
ASSAY_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned width) {
    return coalesced_group(parent.tile_lanes(width), parent.thread_rank() / width,
                           (parent.size() + width - 1) / width);
}
template <class Label>
ASSAY_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
    /* The parts are counted in the order of their first lanes. */
    unsigned own = __match_any_sync(parent.lanes, label), first = own & -own;
    unsigned firsts = __ballot_sync(parent.lanes, first == 1U << parent.lane());
    return coalesced_group(own, __popc(firsts & (first - 1)), __popc(firsts));
}
ASSAY_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    unsigned own = __match_any_sync(parent.lanes, (int)side);
    bool is_split = own != parent.lanes;
    return coalesced_group(own, is_split && side, 1 + is_split);
}

template <unsigned width, class Parent, class Label>
ASSAY_DEVICE coalesced_group labeled_partition(const thread_block_tile<width, Parent> &tile, Label label) {
    return labeled_partition(static_cast<const coalesced_group &>(tile), label);
}
template <unsigned width, class Parent>
ASSAY_DEVICE coalesced_group binary_partition(const thread_block_tile<width, Parent> &tile, bool side) {
    return binary_partition(static_cast<const coalesced_group &>(tile), side);
}

template <class Group, class Function, class... Arguments>
ASSAY_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (!group.thread_rank()) static_cast<Function &&>(function)(static_cast<Arguments &&>(arguments)...);
}
template <class Group, class Function, class... Arguments>
ASSAY_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments)
    -> __decay(decltype(function(static_cast<Arguments &&>(arguments)...))) {
    using Result = __decay(decltype(function(static_cast<Arguments &&>(arguments)...)));
    alignas(Result) char result[sizeof(Result)] = {}; /* it may have no constructor without arguments */
    if (!group.thread_rank()) new (result) Result(function(static_cast<Arguments &&>(arguments)...));
    return group.shfl(*reinterpret_cast<Result *>(result), 0);
}

template <class Group> ASSAY_DEVICE void sync(const Group &group) {
    group.sync();
}

} // namespace cooperative_groups

#undef ASSAY_MEMBER
#endif
