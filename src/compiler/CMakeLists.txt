include(${PROJECT_SOURCE_DIR}/cmake/Llvm.cmake)
assay_registry(compiler_steps.inc steps/*.c "STEP(%)")
assay_registry(ptx_tables.inc front/ptx/instructions/*.c "TABLE(%)")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|preload).c$")
add_library(assay_compiler STATIC ${sources})
target_compile_definitions(assay_compiler PRIVATE ASSAY_CLANG="${ASSAY_CLANG}"
                           ASSAY_CLANG_HEADERS="${ASSAY_LLVM_ROOT}/lib/clang/19/include")
target_link_libraries(assay_compiler PUBLIC assay_base xxhash assay_llvm)

add_executable(assay-compiler main.c)
target_link_libraries(assay-compiler PRIVATE assay_compiler)
set_target_properties(assay-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${ASSAY_LIB_DIR})
install(TARGETS assay-compiler DESTINATION lib/assay)
add_dependencies(assay-compiler builtins)

# clang has no sanitizer's runtime.
add_library(assay-resident-clang MODULE resident_clang/preload.c ../base/resident_server.c)
target_compile_options(assay-resident-clang PRIVATE -fno-sanitize=all)
target_link_options(assay-resident-clang PRIVATE -fno-sanitize=all)
set_target_properties(assay-resident-clang PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASSAY_LIB_DIR})
add_dependencies(assay-compiler assay-resident-clang)

set(fetch ${PROJECT_SOURCE_DIR}/scripts/fetch-spirv-translator.sh)
add_custom_command(OUTPUT translator.stamp DEPENDS ${fetch}
  COMMAND ${fetch} ${ASSAY_LIB_DIR}/spirv ${CMAKE_CURRENT_BINARY_DIR}/translator.stamp
  COMMENT "Fetching the translator of SPIR-V" VERBATIM)
add_custom_target(spirv_translator ALL DEPENDS translator.stamp)
