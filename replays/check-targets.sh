#!/usr/bin/env bash
# Verifies every golden replay on other targets, from one x86-64 Linux machine.
#
#     replays/check-targets.sh [--install] [TARGET...]
#
# The targets are x86_64, i686, aarch64, s390x, wasm32, windows and bare-metal, and the default is all of
# them. bare-metal only builds the core. The standard libraries come from rustup or else, through
# micromamba, from conda-forge. With --install, missing linkers and emulators are installed with apt-get.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly CONDA_RUST=1.94.0
readonly out="$PWD/target/cross"

fail() {
    echo "error: $1" >&2
    exit 2
}

# Sets a target's triple, linker, runner and Debian packages.
describe() {
    linker="" runner=() packages=()
    case $1 in
    x86_64) triple=x86_64-unknown-linux-gnu ;;
    i686) emulate i686 i386 i386 ;;
    aarch64) emulate aarch64 aarch64 arm64 ;;
    s390x) emulate s390x s390x s390x ;;
    wasm32) triple=wasm32-unknown-unknown runner=(node harness/verifier/run.mjs) packages=(nodejs) ;;
    windows)
        triple=x86_64-pc-windows-gnu linker=x86_64-w64-mingw32-gcc runner=(wine)
        packages=(wine wine64 gcc-mingw-w64-x86-64)
        export WINEPREFIX="$out/wine" WINEPATH="$out/dlls" WINEDEBUG=-all
        ;;
    bare-metal) triple=thumbv7em-none-eabihf ;;
    *) fail "there is no target $1: choose from ${all[*]}" ;;
    esac
}

# Takes the architecture's names in GCC, in QEMU and in Debian.
emulate() {
    triple=$1-unknown-linux-gnu linker=$1-linux-gnu-gcc runner=("qemu-$2" -L "/usr/$1-linux-gnu")
    packages=(qemu-user "gcc-$1-linux-gnu" "libc6-dev-$3-cross")
}

find_tools() {
    local tool
    for tool in $linker "${runner[@]:0:1}"; do
        if ! command -v "$tool" >/dev/null; then
            $install || fail "$tool is missing: install ${packages[*]}, or pass --install"
            apt-get update -qq
            DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
        fi
    done
}

# Sets the command that builds for the triple.
find_cargo() {
    cargo=(cargo build)
    if [ -d "$(rustc --print target-libdir --target "$triple")" ] || timeout 90 rustup target add "$triple"; then
        return
    fi
    local conda="$out/rust-$CONDA_RUST"
    if [ ! -x "$conda/bin/cargo" ]; then
        command -v micromamba >/dev/null || fail "rustup cannot add $triple, and micromamba is missing"
        micromamba create --quiet --yes --prefix "$conda" --channel conda-forge \
            {rust,rust-src,rust-std-wasm32-unknown-unknown,rust-std-aarch64-unknown-linux-gnu}=$CONDA_RUST
    fi
    cargo=(env "PATH=$conda/bin:$PATH" cargo build)
    if [ ! -d "$conda/lib/rustlib/$triple" ]; then
        cargo=(env RUSTC_BOOTSTRAP=1 "${cargo[@]}" "-Zbuild-std=$1")
        [[ $triple != *-windows-gnu ]] || build_startup "$conda"
    fi
}

# The GNU target for Windows links two start-up objects, which build-std leaves out.
build_startup() {
    local object
    mkdir -p "$out/startup"
    for object in rsbegin rsend; do
        RUSTC_BOOTSTRAP=1 "$1/bin/rustc" --target "$triple" --emit "obj=$out/startup/$object.o" \
            "$1/lib/rustlib/src/rust/library/rtstartup/$object.rs"
    done
    cargo+=(--config "target.$triple.rustflags=['-Lnative=$out/startup']")
}

# Rust's standard library imports ProcessPrng, which Debian 12's Wine lacks. A Wine that has it takes its own first.
build_prng() {
    mkdir -p "$WINEPATH"
    "$linker" -shared -o "$WINEPATH/bcryptprimitives.dll" -x c - <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
C
}

build() {
    local link=()
    [ -z "$linker" ] || link=(--config "target.$triple.linker='$linker'")
    "${cargo[@]}" --locked --quiet --profile cross --target "$triple" --target-dir "$out" "${link[@]}" "$@"
}

check() {
    describe "$1"
    find_tools
    if [ "$1" = bare-metal ]; then
        find_cargo core,alloc
        build -p tautline --no-default-features
        echo "$1: the core builds for $triple"
        return
    fi
    find_cargo std,panic_abort
    build -p tautline-verifier
    local verifier="$out/$triple/cross/verifier" replay line
    [ "$1" != wasm32 ] || verifier+=.wasm
    if [ "$1" = windows ]; then
        verifier+=.exe
        build_prng
    fi
    for replay in replays/*.replay; do
        line=$("${runner[@]}" "$verifier" <"$replay") || failures=$((failures + 1))
        echo "$1: $replay: $line"
    done
}

all=(x86_64 i686 aarch64 s390x wasm32 windows bare-metal) install=false targets=() failures=0
for argument in "$@"; do
    if [ "$argument" = --install ]; then
        install=true
    else
        describe "$argument"
        targets+=("$argument")
    fi
done
[ ${#targets[@]} -gt 0 ] || targets=("${all[@]}")
for target in "${targets[@]}"; do
    check "$target"
done
if [ "$failures" -gt 0 ]; then
    echo "$failures verifications failed" >&2
    exit 1
fi
echo "all passed: ${targets[*]}"
