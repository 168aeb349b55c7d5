/* In CUDA 13.0 these come with Thrust's algorithms and containers, so programs use them without asking.
 * Our Thrust is later, and includes less. */
#pragma once

#include <chrono>
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/type_traits>
#include <thrust/advance.h>
#include <thrust/distance.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/pair.h>
#include <thrust/swap.h>
#include <thrust/transform.h>
#include <thrust/uninitialized_fill.h>
#include <utility>

/* Before CUDA 13 these came too. They take long to read, so `assay cc` adds them only when one is missed. */
#ifdef ASSAY_ALL_OF_THRUST
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/gather.h>
#include <thrust/generate.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/tuple.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/unique.h>
#endif

/* CUDA 13 removed these, which most older programs use. A program's own in namespace thrust comes first. */
namespace assay_older_thrust {
template <class Argument, class Result> struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};
template <class First, class Second, class Result> struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};
template <class T = void> struct identity : unary_function<T, T> {
    _CCCL_HOST_DEVICE constexpr T operator()(const T &value) const {
        return value;
    }
};
template <> struct identity<void> : cuda::std::identity {};
} // namespace assay_older_thrust
namespace thrust {
using namespace assay_older_thrust;
}
