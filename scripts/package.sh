#!/usr/bin/env bash
# Makes the archive and the wheel in build/package/dist. Both run on any Linux with glibc 2.28 or
# later, and the archive brings its own Python. Needs Debian 12 and micromamba.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
unset CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE LD_LIBRARY_PATH

glibc=2.28
python=python3.13
machine=$(uname -m)
top=$PWD/build/package
tools=$top/tools
stage=$top/stage

# With the oldest GCC that users may have, since their suites link a library that is built here.
fetch_tools() {
  install_packages libzydis-dev libzycore-dev libjs-chart.js
  if [[ -x $tools/bin/patchelf ]]; then return; fi
  conda_forge "$tools" gxx=12 "sysroot_linux-${machine#x86_}=$glibc" "python=${python#python}" \
    binutils pip wheel patchelf benchmark=1.9.5 "${conda_libraries[@]}"
}

# bundle LIBRARIES FILE... copies what the files load, beyond glibc, to where they then look for it.
bundle() {
  local file name found
  mkdir -p "$1"
  for file in "${@:2}"; do
    LD_LIBRARY_PATH=$tools/lib ldd "$file" | while read -r name _ found _; do
      if [[ $found == "$tools"/* && ! -e $1/$name ]]; then
        cp --dereference "$found" "$1/$name"
        strip --strip-unneeded "$1/$name"
        # shellcheck disable=SC2016
        patchelf --force-rpath --set-rpath '$ORIGIN' "$1/$name"
      fi
    done
    patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to="${file%/*}" "$1")" "$file"
  done
}

# add_libraries PREFIX
add_libraries() {
  local file benchmark=$1/lib/tare/benchmark
  strip "$1"/bin/tare{,-record-kernels}
  bundle "$1/lib/tare/bundled" "$1"/bin/tare{,-record-kernels}
  # What is preloaded must leave the search for libraries as the user's program has it.
  for file in "$1"/lib/tare/*.so; do patchelf --remove-rpath "$file"; done
  mkdir -p "$benchmark"
  (cd "$tools" && cp -rL --parents include/benchmark lib/cmake/benchmark lib/libbenchmark*.so* "$benchmark")
  cp -L /usr/share/javascript/chart.js/chart.min.js "$1/share/tare/tare_site"
  sources_checksum >"$1/share/tare/sources"
}

# add_licences PREFIX, for all that went into the build.
add_licences() {
  local licences=$1/share/doc/tare/licences record package
  mkdir -p "$licences"
  for package in libzydis-dev libjs-chart.js; do cp "/usr/share/doc/$package/copyright" "$licences/$package"; done
  for record in "$tools"/conda-meta/*.json; do
    package=$($python -c 'import json, sys; print(json.load(sys.stdin)["link"]["source"])' <"$record")
    if [[ -d $package/info/licenses ]]; then cp -rT "$package/info/licenses" "$licences/${package##*/}"; fi
  done
}

# add_python PREFIX, without the parts that neither the plots nor the jobs use.
add_python() {
  local home=$1/lib/tare/python
  local library=$home/lib/$python
  mkdir -p "$home"/{bin,lib}
  cp "$tools/bin/$python" "$home/bin/python3"
  cp -r "$tools/lib/$python" "$library"
  rm -rf "$library"/{site-packages,test,idlelib,tkinter,turtledemo,ensurepip,pydoc_data,config-*} \
    "$library"/lib-dynload/{_ssl,_hashlib,_sqlite3,_tkinter,_curses,readline,_test,xx}*
  strip --strip-unneeded "$home/bin/python3" "$library"/lib-dynload/*.so
  bundle "$1/lib/tare/bundled" "$home/bin/python3" "$library"/lib-dynload/*.so
  pip install --quiet --no-compile --root-user-action=ignore --target "$library/site-packages" \
    --only-binary :all: --platform "manylinux_${glibc/./_}_$machine" \
    --platform "manylinux2014_$machine" matplotlib
  find "$library" \( -name __pycache__ -o -name tests -o -name bin -o -name sample_data \) -prune -exec rm -r {} +
  find "$library" -regex '.*[.]\(c\|h\|a\|pyi\|orig\)\|.*/fontTools/.*[.]so' -delete
  $python -m compileall -q -j 0 -s "$1" --invalidation-mode unchecked-hash "$library"
  install -m 755 packaging/python.sh "$1/share/tare/python"
}

# check_glibc PREFIX
check_glibc() {
  local newest
  newest=$(find "$1" -type f \( -name '*.so*' -o -executable \) -exec objdump -p {} + 2>/dev/null |
    grep -oP '0x\w+ \d+ GLIBC_\K[0-9.]+$' | sort --version-sort | tail -n 1) || true
  if [[ -z $newest ]] || ! printf '%s\n' "$newest" $glibc | sort --version-sort --check=quiet; then
    echo "The files in $1 need glibc $newest, and must run on $glibc." >&2
    return 1
  fi
}

fetch_tools
export PATH=$tools/bin:$PATH CMAKE_PREFIX_PATH=$tools
rm -rf "$stage" "$top/dist"
mkdir -p "$stage" "$top/dist"

pip wheel --quiet --no-deps --wheel-dir "$stage" --config-settings build-dir="$top/cmake" .
wheel unpack --dest "$stage" "$stage"/*.whl >/dev/null
unpacked=$(echo "$stage"/tare-*/)
prefix=$(echo "$unpacked"*.data/data)
add_libraries "$prefix"
add_licences "$prefix"
wheel pack --dest-dir "$top/dist" "$unpacked" >/dev/null
wheel tags --remove --platform-tag "manylinux_${glibc/./_}_$machine" "$top"/dist/*.whl >/dev/null

add_python "$prefix"
check_glibc "$prefix"
mv "$prefix" "$stage/tare"
tar -C "$stage" --owner=0 --group=0 -czf "$top/dist/tare-linux-$machine.tar.gz" tare
du -h "$top"/dist/*
