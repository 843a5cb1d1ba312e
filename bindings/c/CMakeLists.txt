# Builds the libraries with cargo, and installs them with the header and a package for find_package.
cmake_minimum_required(VERSION 3.20)
project(tautline VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(TAUTLINE_CARGO cargo REQUIRED)
set(TAUTLINE_TARGET_DIR "${PROJECT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")
set(TAUTLINE_RUST_TARGET "" CACHE STRING "The Rust target, if it is not this machine")

set(TAUTLINE_INCLUDE "${PROJECT_SOURCE_DIR}/include")
set(TAUTLINE_LIB "${TAUTLINE_TARGET_DIR}/${TAUTLINE_RUST_TARGET}/binding")
set(TAUTLINE_BIN "${TAUTLINE_LIB}")
include(cmake/targets.cmake)

add_custom_target(tautline_cargo ALL
    COMMAND "${TAUTLINE_CARGO}" build --locked --profile binding --package tautline-c --target-dir "${TAUTLINE_TARGET_DIR}"
        "$<$<BOOL:${TAUTLINE_RUST_TARGET}>:--target=${TAUTLINE_RUST_TARGET}>"
    BYPRODUCTS "${TAUTLINE_STATIC}" "${TAUTLINE_SHARED}" ${TAUTLINE_IMPORT}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND_EXPAND_LISTS USES_TERMINAL)
add_dependencies(tautline::static tautline_cargo)
add_dependencies(tautline::shared tautline_cargo)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/tautline")
configure_package_config_file(cmake/tautlineConfig.cmake.in tautlineConfig.cmake INSTALL_DESTINATION "${package}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(tautlineConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(FILES include/tautline.h TYPE INCLUDE)
install(FILES "${TAUTLINE_STATIC}" ${TAUTLINE_IMPORT} TYPE LIB)
install(PROGRAMS "${TAUTLINE_SHARED}" DESTINATION "$<IF:$<BOOL:${WIN32}>,${CMAKE_INSTALL_BINDIR},${CMAKE_INSTALL_LIBDIR}>")
install(FILES cmake/targets.cmake "${PROJECT_BINARY_DIR}/tautlineConfig.cmake" "${PROJECT_BINARY_DIR}/tautlineConfigVersion.cmake"
    DESTINATION "${package}")
install(FILES ../../LICENSE-MIT ../../LICENSE-APACHE TYPE DOC)
