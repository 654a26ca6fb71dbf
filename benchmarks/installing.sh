#!/usr/bin/env bash
# Times the way from the archive, and from the wheel, to a plotted report of two programs: on bare
# Debian, as a user who is not root. Fails if a step does. Run scripts/package.sh first, as root.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../scripts/setup.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cp build/package/dist/* "$work"

# The two programs: the guide's example, before and after its change. They run on all these systems.
tools=$PWD/build/package/tools
cp -L "$tools"/lib/lib{benchmark.so.1,stdc++.so.6,gcc_s.so.1} "$work"
for side in old new; do
  cp -r examples/grid "$work/$side.source"
  if [[ $side == new ]]; then
    sed -i 's/const char\* message/const std::string\& message/' "$work/new.source/grid.hpp"
  fi
  "$tools/bin/g++" -O2 -g "$work/$side.source/bench.cpp" -o "$work/$side" -lbenchmark -pthread \
    -I"$tools/include" -L"$tools/lib" -Wl,-rpath,"$work"
done

# timed ROOT INSTALL, where INSTALL is a command that leaves tare/bin/tare.
timed() {
  local home=$work/home TIMEFORMAT="%1R s"
  rm -rf "$home" && install -d -o nobody "$home"
  time in_root "$1" "$work" setpriv --reuid nobody --regid nogroup --clear-groups \
    env -C "$home" HOME="$home" sh -ec "$2
      tare/bin/tare compare ../old ../new --json result.json >said 2>&1 || test \$? = 1
      tare/bin/tare report result.json --out report >/dev/null
      tare/bin/tare-nightly --help >/dev/null"
  grep -q 'grid.hpp.*calls operator new' "$home/said"
  compgen -G "$home/report/*.png" >/dev/null
}

for release in bullseye bookworm trixie; do
  root=$PWD/build/toolchains/roots/$release
  make_debian $release "$root" 2>/dev/null
  echo -n "$release, the archive: " >&2
  timed "$root" 'tar -xf ../tare-linux-*.tar.gz'
done

for release in bookworm trixie; do
  root=$PWD/build/toolchains/roots/$release-with-python
  make_debian $release "$root" --include=python3-venv,ca-certificates 2>/dev/null
  cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"
  echo -n "$release, the wheel: " >&2
  timed "$root" 'python3 -m venv tare && tare/bin/pip install -qq ../*.whl'
done
