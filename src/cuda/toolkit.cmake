# lib/assay/cuda is shaped like NVIDIA's toolkit. Every library in it is a link to libassay-cuda.so: they all share
# the device's state, and a program that is linked with one can never load NVIDIA's in its place.
set(toolkit ${ASSAY_LIB_DIR}/cuda)

function(link_to target)
  foreach(name ${ARGN})
    file(CREATE_LINK ${target} ${toolkit}/${name} SYMBOLIC)
  endforeach()
endfunction()

# The names by which programs are linked.
function(link_libraries_named)
  foreach(name ${ARGN})
    link_to(../../libassay-cuda.so lib64/lib${name}.so lib64/lib${name}_static.a)
  endforeach()
endfunction()

# toolkit_library(FOLDER SONAME EXPORTS [LIBRARY...]) adds the C files in FOLDER, of which the functions that match
# the pattern EXPORTS are public. They have SONAME as their version, as in NVIDIA's. Headers go in include/.
set(exports "assay { global: assay_take_signals; };\n")
function(toolkit_library folder soname pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  target_sources(assay_cuda PRIVATE ${sources})
  if(ARGN)
    target_link_libraries(assay_cuda PUBLIC ${ARGN})
  endif()
  string(REGEX REPLACE "^lib|\\.so.*" "" name ${soname})
  link_libraries_named(${name})
  link_to(../../libassay-cuda.so lib64/${soname})
  string(REPLACE " " "; " patterns "${pattern}")
  string(REPLACE "-" "_" version ${soname})
  set(exports "${exports}${version} { global: ${patterns}; local: *; };\n" PARENT_SCOPE)
endfunction()

file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64/stubs ${toolkit}/nvvm/libdevice ${toolkit}/targets/x86_64-linux)
foreach(program nvcc __nvcc_device_query)
  configure_file(cmake/${program} ${toolkit}/bin/${program} COPYONLY)
endforeach()
configure_file(cmake/cuda.cmake ${ASSAY_LIB_DIR}/cuda.cmake COPYONLY)
configure_file(cmake/NOTICE ${toolkit}/NOTICE COPYONLY)
file(GLOB glue CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} python/*.py)
foreach(file ${glue})
  configure_file(${file} ${ASSAY_LIB_DIR}/${file} COPYONLY)
endforeach()
link_to(cuda/bin/nvcc ../nvcc)
link_to(../../../include/assay/cuda include)
link_to(lib64 lib)
link_to(../../include targets/x86_64-linux/include)
link_to(../../lib64 targets/x86_64-linux/lib)
link_to(../../../libassay-cuda.so lib64/stubs/libcuda.so lib64/stubs/libnvidia-ml.so lib64/stubs/libnvrtc.so)
link_to(../../assay-ptxas bin/ptxas)
link_to(../lib64 nvvm/lib64)
link_to(../../../libdevice.bc nvvm/libdevice/libdevice.10.bc)
link_to(../../libassay-cuda.so lib64/libassay-cuda.so lib64/libcudadevrt.a lib64/libculibos.a)

toolkit_library(runtime libcudart.so.13 "cuda* __cuda*")
toolkit_library(driver libcuda.so.1 "cu[A-Z]*")
toolkit_library(nvml libnvidia-ml.so.1 "nvml*")
toolkit_library(nvrtc libnvrtc.so.13 "nvrtc*")
toolkit_library(nvvm libnvvm.so.4 "nvvm*")
toolkit_library(jitlink libnvJitLink.so.13 "nvJitLink*")
include(libraries/libraries.cmake)

# Build files name these whether or not the program uses them. Those that are not above have no functions.
link_libraries_named(cufftw cupti nvjpeg nvToolsExt
                     nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps)

file(CONFIGURE OUTPUT exports.map CONTENT "${exports}" @ONLY)
target_link_options(assay-cuda PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set_property(TARGET assay-cuda APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)

# fetch(PART TITLE [INPUT...]) runs scripts/fetch-PART.sh, which adds another project's files to the toolkit.
function(fetch part title)
  set(script ${PROJECT_SOURCE_DIR}/scripts/fetch-${part}.sh)
  add_custom_command(OUTPUT ${part}.stamp DEPENDS ${script} ${ARGN}
    COMMAND ${script} ${ASSAY_INCLUDE_DIR}/cuda ${toolkit}/lib64 ${CMAKE_CURRENT_BINARY_DIR}/${part}.stamp
    COMMENT "Fetching ${title}" VERBATIM)
  add_custom_target(fetched-${part} ALL DEPENDS ${part}.stamp)
endfunction()
fetch(cuda-headers "Thrust, CUB, libcu++ and NVTX" ${PROJECT_SOURCE_DIR}/scripts/cuda-headers.txt)
fetch(openmp "LLVM's OpenMP runtime")
