# Clang and LLVM 22 as static libraries: `llvm_headers` to compile against, `llvm_static` to link.
# Their own CMake packages insist on every optional tool being installed, so llvm-config is asked.
find_program(LLVM_CONFIG llvm-config-22 REQUIRED)

function(llvm_config result)
  execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${LLVM_CONFIG}" ${ARGN}
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} ${output} PARENT_SCOPE)
endfunction()

llvm_config(LLVM_INCLUDE_DIR --includedir)
llvm_config(LLVM_LIBRARY_DIR --libdir)
if(NOT CMAKE_CROSSCOMPILING) # Otherwise the toolchain file names tools that run here.
  llvm_config(LLVM_TOOLS_DIR --bindir)
endif()
llvm_config(llvm_archives --link-static --libfiles
            native nvptx passes runtimedyld executionengine linker irreader bitwriter
            coverage lto option frontenddriver frontendhlsl frontendopenmp windowsdriver)

set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema Analysis
                   AnalysisLifetimeSafety ASTMatchers APINotes Edit AST Lex Support Basic)
list(TRANSFORM clang_archives REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/libclang\\1.a")

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE "${LLVM_INCLUDE_DIR}")

add_library(llvm_static INTERFACE)
target_link_libraries(llvm_static INTERFACE llvm_headers ${clang_archives} ${llvm_archives} z zstd)
