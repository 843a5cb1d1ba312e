name: Determinism

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  replays:
    name: Golden replays on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup default stable
      - run: cargo build --locked --release -p tautline-cli
      - name: Verify each replay, and record its scene again to the same bytes
        run: |
          for replay in replays/*.replay; do
            target/release/tautline verify "$replay"
          done
          TAUTLINE=target/release/tautline replays/regenerate.sh
          git diff --exit-code --stat -- replays

  campaign:
    name: Fuzzing ${{ matrix.worlds }} worlds, shard ${{ matrix.shard }}
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        worlds: [mixed, passive, roped]
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - run: rustup default stable
      - run: cargo build --locked --profile fuzz -p tautline-cli
      # Each night has a seed of its own, and a run that is started again keeps it.
      - name: Run the shard
        run: |
          mkdir failures
          target/fuzz/tautline fuzz --seed "$GITHUB_RUN_ID" --cases 20000 --shard ${{ matrix.shard }}/4 \
            --keep-going --out failures ${{ matrix.worlds != 'mixed' && format('--{0}', matrix.worlds) || '' }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failures-${{ matrix.worlds }}-${{ matrix.shard }}
          path: failures
