#!/bin/sh
# Records each sample scene's golden replay again.
#
# After a release, a change that moves any of these hashes must also raise SIMULATION_REVISION.
# Set TAUTLINE to use a command that is already built.
set -eu

folder=$(dirname "$0")

tautline() {
    if [ -n "${TAUTLINE:-}" ]; then
        command "$TAUTLINE" "$@"
    else
        cargo run --quiet --manifest-path "$folder/../Cargo.toml" --bin tautline -- "$@"
    fi
}

for scene in "$folder"/*.toml; do
    summary=$(tautline run "$scene" --ticks 240 --record "${scene%.toml}.replay")
    printf '%s: %s\n' "$(basename "$scene")" "$(printf '%s\n' "$summary" | tail -n 1)"
done
