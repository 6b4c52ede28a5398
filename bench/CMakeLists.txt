# The baselines that compare.py runs. Configure with -DCLSEIS_BENCH=ON; they are never installed.
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)

add_executable(timed timed.c)

# One loop, built as a plain program would be, and again with all that the compiler can give it.
add_executable(migrate_serial migrate.c)
add_executable(migrate_openmp migrate.c)
target_compile_options(migrate_openmp PRIVATE -march=native -ffast-math)
target_link_libraries(migrate_serial PRIVATE m)
target_link_libraries(migrate_openmp PRIVATE m OpenMP::OpenMP_C)

add_library(fftw_traces STATIC fftw_traces.c)
target_link_libraries(fftw_traces PUBLIC PkgConfig::fftw OpenMP::OpenMP_C m)

add_executable(libraries libraries.c)
target_link_libraries(libraries PRIVATE clseis_internal fftw_traces PkgConfig::openblas)

add_executable(host_epsi host_epsi.c products.c)
target_compile_options(host_epsi PRIVATE -ffast-math) # or every complex product checks for NaN
target_compile_definitions(host_epsi PRIVATE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/products.cl")
target_link_libraries(host_epsi PRIVATE fftw_traces PkgConfig::openblas OpenCL::OpenCL)

add_custom_target(baselines DEPENDS timed migrate_serial migrate_openmp libraries host_epsi)
