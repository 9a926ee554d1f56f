#!/bin/sh
# Makes a Raspberry Pi OS or Debian system (12 or later) a recorder. Run it again to upgrade.
# `install.sh --uninstall` removes the program, and keeps the takes and phonotome.toml.
set -eu
umask 022
cd "$(dirname "$0")/.."
units="phonotome.service phonotome-steward.service phonotome-setup.service"

case "$#:${1:-}" in
0: | 1:--uninstall) ;;
*) echo "usage: install.sh [--uninstall]" >&2 && exit 2 ;;
esac
[ "$(id -u)" = 0 ] || { echo "Run this as root, with sudo" >&2 && exit 1; }

if_booted() { # A system may be prepared in a chroot.
    [ ! -d /run/systemd/system ] || "$@"
}
if [ -e /run/phonotome-recorder/recording ]; then
    echo "A take is being recorded; stop it first" >&2
    exit 1
fi

if [ $# = 1 ]; then
    for unit in $units; do
        [ -e "/etc/systemd/system/$unit" ] || continue
        if_booted systemctl stop "$unit"
        systemctl --quiet disable "$unit"
        rm "/etc/systemd/system/$unit"
    done
    rm -rf /opt/phonotome /run/phonotome
    rm -f /usr/local/bin/phonotome /etc/sysusers.d/phonotome.conf /etc/udev/rules.d/60-phonotome.rules \
        /etc/NetworkManager/dnsmasq-shared.d/phonotome.conf /run/NetworkManager/system-connections/phonotome-*
    [ ! -L /etc/phonotome ] || rm /etc/phonotome
    if_booted systemctl daemon-reload
    if_booted nmcli connection reload || true
    echo "Phonotome is removed. The takes stay in /srv/phonotome/project."
    exit
fi

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends gcc libc6-dev python3-dev python3-venv \
    libasound2-dev network-manager wpasupplicant dnsmasq-base avahi-daemon libnss-mdns iw systemd udev

# Built in a copy, which leaves the checkout alone, and before the service stops, so that a failure leaves it running.
source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
cp -r --parents pyproject.toml setup.py build.py README.md LICENSE docs/model-card.md csrc edge "$source"
python3 -m venv /opt/phonotome
/opt/phonotome/bin/pip wheel --quiet --no-deps --wheel-dir "$source/wheel" "$source"
wheel=$(echo "$source"/wheel/*.whl)
/opt/phonotome/bin/pip install --quiet "${wheel}[device]"
/opt/phonotome/bin/pip install --quiet --no-deps --force-reinstall "$wheel"

deploy/system/place /
if [ -d /boot/firmware ] && [ ! -e /etc/phonotome ]; then
    ln -s /boot/firmware /etc/phonotome
fi
[ -e /etc/phonotome ] || mkdir -m 700 /etc/phonotome
[ -e /etc/phonotome/phonotome.toml ] || cp deploy/system/phonotome.toml /etc/phonotome/

if_booted udevadm control --reload
if_booted udevadm trigger --subsystem-match=gpio
if_booted systemctl daemon-reload
# shellcheck disable=SC2086
if_booted systemctl restart $units
if_booted cat /etc/phonotome/phonotome-report.txt
echo "Phonotome is installed. Its settings are in /etc/phonotome/phonotome.toml."
