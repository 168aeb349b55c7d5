#!/bin/bash
# fetch-openmp.sh HEADERS LIBRARIES STAMP: puts LLVM's OpenMP runtime, which clang's code calls, in the toolkit.
# Debian's packages are unpacked, since installing them would remove those of any other version of LLVM.
# Without them it warns and leaves no STAMP, so that the rest is built and the next build tries again.
set -euo pipefail
headers=$1 libraries=$2 stamp=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Lists of its own need no root, and are up to date.
mkdir -p lists/partial
apt=(apt-get -qq -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o "APT::Sandbox::User=$(id -un)")
if ! { "${apt[@]}" update && "${apt[@]}" download libomp5-19 libomp-19-dev; }; then
    echo "warning: apt could not fetch LLVM's OpenMP runtime; CUDA sources that use OpenMP will not build" >&2
    exit 0
fi
for package in *.deb; do dpkg-deb --extract "$package" .; done

install -D -m 644 -t "$headers/openmp" usr/lib/llvm-19/lib/clang/19/include/omp.h usr/share/doc/libomp5-19/copyright
install -m 644 usr/lib/llvm-19/lib/libomp.so.5 "$libraries"
# It serves gcc's code too, so a program that g++ links has one team of threads, whoever compiled each part.
for name in omp gomp; do ln -sf libomp.so.5 "$libraries/lib$name.so"; done
touch "$stamp"
