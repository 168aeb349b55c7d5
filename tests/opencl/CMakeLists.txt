# Every test here reaches the driver as a program does, through the loader.
add_library(opencl_fixture STATIC fixture.c)
target_link_libraries(opencl_fixture PUBLIC assay_base OpenCL)
target_include_directories(opencl_fixture PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(opencl_fixture PRIVATE DRIVER="$<TARGET_FILE:assay-opencl>")
add_dependencies(opencl_fixture assay-opencl)
assay_unit_tests(opencl opencl_fixture)
# GCC 12's leak checker misreads the thread-local storage of a loaded library, and crashes on it.
get_property(unit_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${unit_tests} PROPERTIES ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)

assay_shell_tests(opencl)

# The C examples of the rule pages, and those in scenarios/, become the functions of one program.
set(rules ${PROJECT_SOURCE_DIR}/src/report/rules/api.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
file(GLOB pages CONFIGURE_DEPENDS scenarios/*.md)
file(STRINGS ${rules} rows REGEX "^RULE")
foreach(row ${rows})
  string(REGEX MATCH "\"([^\"]+)\"" quoted "${row}")
  list(APPEND pages ${PROJECT_SOURCE_DIR}/docs/rules/${CMAKE_MATCH_1}.md)
endforeach()
add_custom_command(OUTPUT scenario_list.c
  COMMAND awk -v output=scenario_list.c -f ${CMAKE_CURRENT_SOURCE_DIR}/scenarios.awk ${pages}
  DEPENDS scenarios.awk ${pages} VERBATIM)
set_source_files_properties(scenario_list.c PROPERTIES COMPILE_OPTIONS "-O0;-g;-Wno-unused-parameter")

add_executable(opencl_scenarios scenarios.c scenario_list.c ../kernels/runner/judge.c)
target_link_libraries(opencl_scenarios PRIVATE opencl_fixture kernel_script assay_report)
target_include_directories(opencl_scenarios PRIVATE ../kernels/runner)
target_compile_definitions(opencl_scenarios PRIVATE ASSAY_PROGRAM="$<TARGET_FILE:assay>")
add_dependencies(opencl_scenarios assay)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  add_test(NAME opencl/${name} COMMAND opencl_scenarios ${page})
endforeach()

add_test(NAME opencl/host_accesses_without_keys COMMAND opencl_scenarios ${CMAKE_CURRENT_SOURCE_DIR}/scenarios/host_accesses.md)
set_tests_properties(opencl/host_accesses_without_keys PROPERTIES ENVIRONMENT ASSAY_PROTECTION=pages)

foreach(host spirv_host list_host)
  add_executable(${host} ${host}.c)
  target_link_libraries(${host} PRIVATE assay_base OpenCL)
endforeach()
