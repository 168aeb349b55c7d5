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
#include <thrust/iterator/zip_iterator.h>
#include <thrust/pair.h>
#include <thrust/swap.h>
#include <thrust/transform.h>
#include <utility>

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
