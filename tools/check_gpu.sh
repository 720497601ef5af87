#!/usr/bin/env bash
# Checks the CUDA back end on a real GPU. It runs the named parts, or all of them, and goes on after a failure.
# Usage: tools/check_gpu.sh [doctor] [acceptance] [tests] [sanitizer] [benchmarks]
# PYTHON needs the `cuda` and `test` extras, and PEERS (by default the same) PyTorch for CUDA.
set -uo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
export SPORELING_DEVICE=GPU SPORELING_STRICT_DEVICE=1 PYTHONUNBUFFERED=1 PYTHONPATH=$PWD/src${PYTHONPATH:+:$PYTHONPATH}
pytest=("$python" -m pytest -q --tb=short --disable-warnings -p no:cacheprovider)

doctor() { "$python" -m sporeling doctor; }

acceptance() {
    local status=0
    for file in "${ACCEPTANCE:-../shared/acceptance}"/test_*.py; do "${pytest[@]}" "$file" || status=1; done
    return $status
}

tests() { "${pytest[@]}" -n 12 tests/gpu tests/engine/test_kernels.py tests/ops tests/arrays tests/network; }

sanitizer() {
    local status=0
    for tool in memcheck racecheck synccheck; do
        compute-sanitizer --tool "$tool" --error-exitcode 1 "${pytest[@]}" tests/gpu/test_schedules.py \
            -k "(reductions or row or transposes or running or pools) and graph or scatters and float32" || status=1
    done
    return $status
}

benchmarks() { "$python" benchmarks/gpu.py --peers "${PEERS:-$python}"; }

[ $# -gt 0 ] || set -- doctor acceptance tests sanitizer benchmarks
failed=()
for part in "$@"; do
    case $part in doctor | acceptance | tests | sanitizer | benchmarks) ;; *) echo "There is no part '$part'." >&2; exit 2 ;; esac
    echo "== $part"
    "$part" || failed+=("$part")
done
[ ${#failed[@]} -eq 0 ] || { echo "Failed: ${failed[*]}"; exit 1; }
