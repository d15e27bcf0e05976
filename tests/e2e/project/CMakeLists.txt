cmake_minimum_required(VERSION 3.21)
project(parts C CXX)

include(CheckCCompilerFlag)
include(CheckCSourceRuns)
include(CheckFunctionExists)
include(CheckTypeSize)
check_function_exists(fork HAVE_FORK)
check_function_exists(no_such_function HAVE_NOTHING)
check_type_size(long LONG_SIZE)
check_c_compiler_flag(-Wshadow HAVE_SHADOW)
check_c_compiler_flag(-fno-such-flag HAVE_NO_SUCH_FLAG)
check_c_source_runs("int main(void) { return 0; }" RUNS)
file(WRITE ${CMAKE_BINARY_DIR}/config.h "/* ${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}
  fork=${HAVE_FORK} nothing=${HAVE_NOTHING} long=${LONG_SIZE} shadow=${HAVE_SHADOW}
  flag=${HAVE_NO_SUCH_FLAG} runs=${RUNS} ${CMAKE_LIBRARY_ARCHITECTURE} */\n")

add_compile_options(-Wall -Werror)
add_library(static STATIC static.c)
add_library(shared SHARED shared.cpp)
add_executable(app main.cpp)
target_precompile_headers(app PRIVATE <csignal>)
target_link_libraries(app static shared)
