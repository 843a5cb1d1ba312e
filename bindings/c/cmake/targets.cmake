# Defines tautline::static and tautline::shared, from the folders TAUTLINE_INCLUDE, TAUTLINE_LIB and TAUTLINE_BIN.
set(TAUTLINE_STATIC "${TAUTLINE_LIB}/${CMAKE_STATIC_LIBRARY_PREFIX}tautline_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
    set(TAUTLINE_SHARED "${TAUTLINE_BIN}/tautline_c.dll")
    set(TAUTLINE_IMPORT "${TAUTLINE_LIB}/${CMAKE_IMPORT_LIBRARY_PREFIX}tautline_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
    set(TAUTLINE_SYSTEM_LIBRARIES ntdll userenv ws2_32 dbghelp)
else()
    set(TAUTLINE_SHARED "${TAUTLINE_LIB}/libtautline_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
    find_package(Threads REQUIRED)
    set(TAUTLINE_SYSTEM_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)
endif()

if(NOT TARGET tautline::static)
    add_library(tautline::static STATIC IMPORTED GLOBAL)
    set_target_properties(tautline::static PROPERTIES
        IMPORTED_LOCATION "${TAUTLINE_STATIC}"
        INTERFACE_INCLUDE_DIRECTORIES "${TAUTLINE_INCLUDE}"
        INTERFACE_LINK_LIBRARIES "${TAUTLINE_SYSTEM_LIBRARIES}")
    add_library(tautline::shared SHARED IMPORTED GLOBAL)
    set_target_properties(tautline::shared PROPERTIES
        IMPORTED_LOCATION "${TAUTLINE_SHARED}"
        IMPORTED_IMPLIB "${TAUTLINE_IMPORT}"
        IMPORTED_NO_SONAME TRUE
        INTERFACE_INCLUDE_DIRECTORIES "${TAUTLINE_INCLUDE}")
endif()
