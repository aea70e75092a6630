#!/usr/bin/env bash
# Counts the instructions of a start and a stop, with their loop.
# Usage: instructions.sh BENCH_INSTRUCTIONS
set -euo pipefail
counts=$(mktemp)
trap 'rm -f "$counts"' EXIT
laps=$(valgrind --quiet --tool=callgrind --toggle-collect=start_and_stop --callgrind-out-file="$counts" "$1")
awk -v laps="$laps" '/^totals:/ { printf "a start and a stop take %.0f instructions, with their loop\n", $2 / laps }' "$counts"
