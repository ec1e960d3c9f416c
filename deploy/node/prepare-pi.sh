#!/bin/sh
# Changes the two things in Raspberry Pi OS that would work against the node. install.sh runs it.
# The argument is the root of the system's files, for a card that is mounted on another machine.
set -eu
root=${1:-}

# Without the memory controller the service's MemoryMax does nothing. The file must stay one line.
cmdline=$root/boot/firmware/cmdline.txt
if [ -f "$cmdline" ] && ! grep -qw cgroup_enable=memory "$cmdline"; then
    sed -i '1 s/[[:space:]]*$/ cgroup_enable=memory/' "$cmdline"
    echo "Restart the Pi once, to turn its memory limits on."
fi

# ModemManager takes any port on which it finds a modem. It is kept off the Pi's own serial pins, and
# stopped altogether unless it brings up the internet through a 4G stick.
mkdir -p "$root/etc/udev/rules.d" "$root/etc/systemd/system"
echo 'SUBSYSTEM=="tty", KERNEL=="ttyAMA*|ttyS*", ENV{ID_MM_PORT_IGNORE}="1"' \
    >"$root/etc/udev/rules.d/77-paddynode.rules"
if grep -qsx type=gsm "$root"/etc/NetworkManager/system-connections/*; then
    echo "ModemManager stays on for the 4G link. If a modem on USB is to send texts, see docs/nodes.md."
else
    ln -sf /dev/null "$root/etc/systemd/system/ModemManager.service"
    [ -n "$root" ] || systemctl stop ModemManager 2>/dev/null || true
fi
