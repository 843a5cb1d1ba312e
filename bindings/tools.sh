# What the bindings' scripts share. Source it from the project's root.

step() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

# Installs from Debian each PROGRAM=PACKAGE whose program is missing.
need() {
    local each packages=()
    for each in "$@"; do
        command -v "${each%=*}" >/dev/null || packages+=("${each#*=}")
    done
    if [ "${#packages[@]}" -gt 0 ]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
    fi
}

# Sets `cargo` to a command that builds for `triple`, which is the browser's. Its standard library comes from rustup or
# else from conda-forge, in the toolchain that replays/check-targets.sh installs too.
need_wasm() {
    local version=1.94.0
    local conda="$PWD/target/cross/rust-$version"
    triple=wasm32-unknown-unknown cargo=(cargo)
    if [ ! -d "$(rustc --print target-libdir --target $triple)" ]; then
        if [ ! -x "$conda/bin/cargo" ] && ! timeout 90 rustup target add $triple; then
            micromamba create --quiet --yes --prefix "$conda" --channel conda-forge \
                {rust,rust-src,rust-std-$triple,rust-std-aarch64-unknown-linux-gnu}=$version
        fi
        [ ! -x "$conda/bin/cargo" ] || cargo=(env "PATH=$conda/bin:$PATH" cargo)
    fi
}

# Puts `dotnet` on the path, from conda-forge if it is missing.
need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    if ! command -v dotnet >/dev/null; then
        export DOTNET_ROOT="$PWD/target/dotnet/lib/dotnet" PATH="$PWD/target/dotnet/lib/dotnet:$PATH"
        [ -x "$DOTNET_ROOT/dotnet" ] || micromamba create --quiet --yes --prefix target/dotnet --channel conda-forge dotnet-sdk
    fi
}

# Builds a program of one C# file, as a project of its name beside a copy of the class, into FOLDER/dotnet.
build_csharp_program() {
    local name
    name=$(basename "$1" .cs)
    [ -d "$2/csharp" ] || cp -r bindings/c/csharp "$2"
    mkdir "$2/csharp/$name"
    cp "$1" "$2/csharp/$name"
    cp bindings/c/tests/program.csproj "$2/csharp/$name/$name.csproj"
    dotnet build "$2/csharp/$name" --output "$2/dotnet" --configuration Release --disable-build-servers --verbosity quiet
}

# Prints the first block of a language in a page of the manual.
program_in() {
    awk -v fence="\`\`\`$2" 'inside && $0 == "```" { exit } inside; $0 == fence { inside = 1 }' "$1"
}
