/* In CUDA 13.0 these come with Thrust's algorithms and containers, so programs use them without asking.
 * Our Thrust is later, and includes less. */
#pragma once

#include <chrono>
#include <cuda/functional>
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
