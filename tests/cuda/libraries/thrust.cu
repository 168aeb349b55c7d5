// Thrust's algorithms against the standard library's, over several tiles of which the last is partial.
#include <algorithm>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/set_operations.h>
#include <vector>

using Host = std::vector<int>;
using Device = thrust::device_vector<int>;

static void expect(const char *name, const Device &found, const Host &wanted) {
    Host copy(wanted.size());
    thrust::copy_n(found.begin(), copy.size(), copy.begin());
    if (copy != wanted) printf("%s differs\n", name);
}

struct IsOdd {
    __host__ __device__ bool operator()(int number) const { return number & 1; }
};

int main() {
    enum { N = 3001, RUN = 7 };
    Host keys(N), wanted(N);
    for (int i = 0; i < N; i++) keys[i] = i / RUN;
    Device in = keys, out(2 * N), sums(N);

    // Its pair of pointers reaches the kernel in a union.
    thrust::gather(in.begin(), in.end(), in.begin(), out.begin());
    for (int i = 0; i < N; i++) wanted[i] = keys[keys[i]];
    expect("gather", out, wanted);

    // It shuffles a bool together with its padding.
    if (thrust::find(in.begin(), in.end(), 400) - in.begin() != 400 * RUN) puts("find differs");

    // Its blocks hand over their counts.
    thrust::copy_if(in.begin(), in.end(), out.begin(), IsOdd());
    wanted.erase(std::copy_if(keys.begin(), keys.end(), wanted.begin(), IsOdd()), wanted.end());
    expect("copy_if", out, wanted);

    // These compute with what lies past the end of a tile.
    thrust::reduce_by_key(in.begin(), in.end(), in.begin(), out.begin(), sums.begin());
    wanted.assign(keys.back() + 1, 0);
    for (int key : keys) wanted[key] += key;
    expect("reduce_by_key", sums, wanted);

    thrust::inclusive_scan_by_key(in.begin(), in.end(), in.begin(), out.begin());
    wanted.resize(N);
    for (int i = 0; i < N; i++) wanted[i] = (i % RUN + 1) * keys[i];
    expect("inclusive_scan_by_key", out, wanted);

    thrust::set_union(in.begin(), in.begin() + 50, in.begin() + 20, in.end(), out.begin());
    wanted.erase(std::set_union(&keys[0], &keys[50], keys.begin() + 20, keys.end(), wanted.begin()), wanted.end());
    expect("set_union", out, wanted);

    // What lies past its last bin is added to the offsets, and then taken off again.
    Device ends = Host{0, N};
    size_t size = 0;
    auto sort = [&](void *scratch) {
        cub::DeviceSegmentedRadixSort::SortKeysDescending(scratch, size, in.data().get(), out.data().get(), N, 1,
                                                          ends.begin(), ends.begin() + 1, 0, 10);
    };
    sort(nullptr), sort(thrust::device_vector<char>(size).data().get()), cudaDeviceSynchronize();
    expect("segmented sort", out, Host(keys.rbegin(), keys.rend()));
    puts("ok");
}
