#!/bin/sh
# Sets up a Debian or Ubuntu machine and builds clseis. CMAKE_ARGS adds to the build's configuration.
set -eu

usage() {
    cat <<END
Usage: ./bootstrap.sh demo [DIR]   build, then model, demultiple and migrate a marine line
       ./bootstrap.sh test         build, then run the tests
       ./bootstrap.sh build        only build build/clseis
Each first installs the system packages that it lacks.
END
}

BUILD_PACKAGES="gcc libc6-dev make cmake pkg-config ocl-icd-opencl-dev pocl-opencl-icd libclblast-dev
    libclfft-dev libjansson-dev libxxhash-dev libpopt-dev libcairo2-dev fonts-dejavu-core libopenmpi-dev openmpi-bin"
TEST_PACKAGES="check python3-pytest python3-numpy python3-scipy python3-cffi python3-segyio python3-pil"

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. The build needs the equivalents of: $*" >&2
        return
    fi
    for package; do
        shift
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || set -- "$@" "$package"
    done
    [ $# -gt 0 ] || return 0
    echo "Installing system packages: $*" >&2
    as_root=
    if [ "$(id -u)" != 0 ] && ! as_root=$(command -v sudo); then
        echo "That needs root or sudo. Ask for: apt-get install $*" >&2
        exit 1
    fi
    $as_root apt-get update -qq || true # one stale source need not stop the others
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# shellcheck disable=SC2086 # these variables are lists of words
build() {
    install_missing $BUILD_PACKAGES $2
    cmake -S "$root" -B "$root/build" ${CMAKE_ARGS:-}
    cmake --build "$root/build" --parallel "$(nproc)" --target $1
}

root=$(dirname "$0")
case ${1:-} in
demo)
    shift
    build program ""
    exec "$root/build/clseis" demo "$@"
    ;;
test)
    shift
    build all "$TEST_PACKAGES"
    exec ctest --test-dir "$root/build" --parallel 2 --output-on-failure --no-tests=error "$@"
    ;;
build) build all "" ;;
packages) shift && install_missing "$@" ;; # for .ci/run
-h | --help) usage ;;
*) usage >&2 && exit 2 ;;
esac
