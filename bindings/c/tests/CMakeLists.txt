# The tests, as a user's project: it sees only the installed package. `check` adds manual.c, from docs/c.md.
cmake_minimum_required(VERSION 3.20)
project(tautline_tests LANGUAGES C CXX)
find_package(tautline 0.1 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-g -Wall -Wextra -Wpedantic -Werror)

foreach(test interface memory samples)
    add_executable(${test} ${test}.c)
    target_link_libraries(${test} PRIVATE tautline::static)
    target_compile_options(${test} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${test} PRIVATE -fsanitize=address,undefined)
endforeach()

add_executable(manual manual.c)
target_link_libraries(manual PRIVATE tautline::shared)

add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp PRIVATE tautline::shared)
