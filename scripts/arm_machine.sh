#!/usr/bin/env bash
# arm_machine.sh BUILD COMMAND: runs a shell command in tests/end_to_end, on an emulated 64-bit Arm
# machine with Debian's kernel and two cores. BUILD is a cross build, as toolchains.sh makes it.
#
# qemu's emulation of single programs would not do: it misses code that another process rewrites.
set -euo pipefail
build=$(realpath "$1")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

system=$PWD/build/toolchains/arm64-system
install_packages qemu-system-arm cpio

make_system() {
  unpack_for_arm "$system/root" busybox-static python3 libstdc++6 libgomp1 libbenchmark1debian \
    libdw1 libfmt9 libpugixml1v5 libtomlplusplus3 libzydis4.0
  unpack_for_arm "$system/kernel" linux-image-cloud-arm64
  mkdir -p "$system/root/"{proc,sys,dev,tmp}
  rm -rf "$system/root/"{apt,usr/share}
  (cd "$system/root" && find . | cpio --quiet --create --format=newc) >"$system/files.part"
  mv "$system/files.part" "$system/files"
}
if [[ ! -e $system/files ]]; then make_system; fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/root"
cp -r --parents tests/end_to_end "$folder/root"
(cd "$build" && find . -type f -executable -not -path '*/CMakeFiles/*' -not -name '*_test' \
  -exec install -D {} "$folder/root/build/{}" \;)
printf '%s\n' "$2" >"$folder/root/command"
cat >"$folder/root/init" <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc none /proc && mount -t sysfs none /sys && mount -t devtmpfs none /dev
ln -s /proc/self/fd /dev/fd
cd /tests/end_to_end && { PATH=/usr/bin:/bin sh /command; echo "The status is $?"; } 2>&1 | cat
poweroff -f
END
chmod +x "$folder/root/init"
(cat "$system/files" && cd "$folder/root" && find . | cpio --quiet --create --format=newc) >"$folder/files"

qemu-system-aarch64 -machine virt -cpu neoverse-n1 -smp 2 -m 4G -nographic -no-reboot -nic none \
  -kernel "$system/kernel/boot/vmlinuz-"* -initrd "$folder/files" -append 'quiet panic=-1' \
  </dev/null | tee "$folder/log"
grep -q '^The status is 0' "$folder/log"
