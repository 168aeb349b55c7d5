# The headers that `assay cc` offers: those in include/, and one-line ones for the toolkit's other names.
set(destination ${ASSAY_INCLUDE_DIR}/cuda)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*)
foreach(header ${headers})
  configure_file(include/${header} ${destination}/${header} COPYONLY)
endforeach()

foreach(header operations.h ordering.h)
  configure_file(${PROJECT_SOURCE_DIR}/src/abi/${header} ${destination}/assay/${header} COPYONLY)
endforeach()

# A header of the same name in include/ wins.
function(write_headers line)
  foreach(header ${ARGN})
    if(NOT header IN_LIST headers)
      file(CONFIGURE OUTPUT ${destination}/${header} CONTENT "${line}\n" @ONLY)
    endif()
  endforeach()
endfunction()

write_headers("#include <cuda_runtime.h>"
  builtin_types.h channel_descriptor.h common_functions.h cuda_device_runtime_api.h cuda_profiler_api.h
  cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h device_functions.h
  device_launch_parameters.h device_types.h driver_functions.h host_config.h math_functions.h
  crt/host_defines.h crt/math_functions.h device_double_functions.h sm_20_atomic_functions.h sm_20_intrinsics.h
  sm_30_intrinsics.h sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h sm_35_intrinsics.h
  sm_60_atomic_functions.h sm_61_intrinsics.h
  surface_functions.h surface_indirect_functions.h surface_types.h
  texture_fetch_functions.h texture_indirect_functions.h vector_functions.h)
write_headers("#include <cuda_fp4.h>" cuda_fp16.hpp cuda_bf16.hpp cuda_fp8.hpp)
foreach(part "" Cuda CudaRt Sync)
  write_headers("#include <nvtx3/nvToolsExt${part}.h>" nvToolsExt${part}.h)
endforeach()
write_headers("#include <cuda_pipeline_primitives.h>" cuda_pipeline.h)
write_headers("#include <cooperative_groups/reduce.h>" cooperative_groups/scan.h)

# For GPUs that had no memory model, CUB spells relaxed atomics as plain accesses, which would race here.
foreach(access load store)
  write_headers("#pragma clang system_header
#include <cub/util_ptx.cuh>
#pragma push_macro(\"NV_PROVIDES_SM_70\")
#undef NV_PROVIDES_SM_70
#define NV_PROVIDES_SM_70 NV_IS_DEVICE
#include_next <cub/detail/strong_${access}.cuh>
#pragma pop_macro(\"NV_PROVIDES_SM_70\")" assay/mends/cub/detail/strong_${access}.cuh)
endforeach()

# These also hide the headers of any toolkit that is installed.
function(refuse_headers what)
  write_headers("#error \"assay does not support ${what}\"" ${ARGN})
endfunction()

refuse_headers(cuDNN cudnn.h)
refuse_headers(cuSOLVER cusolverMg.h cusolverRf.h cusolverSp_LOWLEVEL_PREVIEW.h)
refuse_headers(NPP npp.h nppi.h)
refuse_headers("the occupancy calculator that needs no device" cuda_occupancy.h)
refuse_headers(CUPTI cupti.h)
refuse_headers("graphics interoperability" cuda_egl_interop.h cuda_vdpau_interop.h cudaGL.h cudaEGL.h)
