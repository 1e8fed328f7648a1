#!/bin/bash
# Installs or updates repcam as a service on 64-bit Raspberry Pi OS or Debian, Bookworm or Trixie.
# Run it again at any time: it keeps the config, the bundle and the totals.
#   --web   turns on the page, for setting repcam up from a phone. At a terminal it is otherwise offered.
set -euo pipefail
umask 022

here=$(cd "$(dirname "$0")" && pwd)
checkout=$(dirname "$here")
venv=/opt/repcam
settings=/etc/repcam
boot_config=/boot/firmware/config.txt
page_unit=/etc/systemd/system/repcam.service.d/page.conf

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# Asked before the long steps, so that no one has to wait for the question.
choose_page() {
    wants_page=
    case $* in
    --web) wants_page=y ;;
    "")
        if [ -t 0 ] && ! grep -qs '^web:' "$settings/config.yaml"; then
            read -r -p "Serve a page on this network, behind a password, to set repcam up from a phone? [y/N] " wants_page
        fi
        ;;
    *) fail "the only option is --web" ;;
    esac
}

check_machine() {
    [ "$(id -u)" = 0 ] || fail "run this with sudo"
    [ "$(getconf LONG_BIT)" = 64 ] || fail "Numba needs a 64-bit system; install Raspberry Pi OS (64-bit)"
    # shellcheck source=/dev/null
    case $(. /etc/os-release && echo "${VERSION_CODENAME:-}") in
    buster | bullseye) fail "this system's Python is too old; install Bookworm or Trixie" ;;
    esac
}

install_packages() {
    local packages=(python3-venv python3-numpy openssl procps) # the unit reloads with procps's kill
    apt-get update -qq
    # Only apt's picamera2 matches the system's libcamera. Other boards have none, and use V4L2 or RTSP.
    if apt-cache show python3-picamera2 >/dev/null 2>&1; then
        packages+=(python3-picamera2)
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
}

install_program() {
    /usr/bin/python3 -m venv --system-site-packages "$venv"
    # apt's camera libraries are built for apt's numpy, and break under a newer one.
    /usr/bin/python3 -I -c 'import numpy; print(f"numpy=={numpy.__version__}")' >"$venv/constraints.txt"
    # /tmp may be in memory, of which a Zero 2 W has too little for the wheels.
    TMPDIR=/var/tmp "$venv/bin/pip" install --no-cache-dir --prefer-binary -c "$venv/constraints.txt" "$checkout"
    ln -sfn "$venv/bin/repcam" /usr/local/bin/repcam
}

# Once, for all: each user's cache, and the service's, begins as a copy of this one.
compile_kernels() {
    local python=(env "NUMBA_CACHE_DIR=$venv/share/repcam" nice "$venv/bin/python" -I) current
    echo "Compiling repcam's kernels. For a new release that takes minutes on a Pi."
    "${python[@]}" -m repcam.jit
    current=$("${python[@]}" -c 'from repcam.kernels import CACHE; print(CACHE.name)')
    find "$venv/share/repcam" -mindepth 1 -maxdepth 1 ! -name "$current" -exec rm -r {} +
}

install_user() {
    groupadd --system --force gpio
    id repcam >/dev/null 2>&1 ||
        useradd --system --user-group --home-dir /var/lib/repcam --shell /usr/sbin/nologin repcam
    install -D -m 644 "$here/60-repcam.rules" /etc/udev/rules.d/60-repcam.rules
    udevadm control --reload
    udevadm trigger --settle --subsystem-match=gpio --subsystem-match=dma_heap
}

install_config() {
    # The folder guards the passwords, whatever mode an editor gives the file.
    local mode=2750
    [ ! -e "$page_unit" ] || mode=2770 # the page must go on saving if a later step fails
    install -d -m "$mode" -g repcam "$settings"
    [ -e "$settings/config.yaml" ] || install -m 640 -g repcam "$here/config.yaml" "$settings/config.yaml"
}

install_boot_lines() {
    [ -e "$boot_config" ] || return 0
    local first="# repcam: pins off while booting (install.sh rewrites these lines)" last="# repcam: end"
    local lines kept
    lines=$("$venv/bin/repcam" boot-lines) || fail "correct the config, then run this again"
    [ -n "$lines" ] || grep -q "^$first" "$boot_config" || return 0
    # Only our own kind of line goes, so that a lost end mark cannot take the user's lines with it.
    kept=$(sed "/^$first/,/^$last/{/^# repcam: /d; /^gpio=[0-9]*=op,d[hl],p[ud]/d}" "$boot_config")
    {
        printf '%s\n' "$kept"
        if [ -n "$lines" ]; then
            [ "$(grep '^\[' <<<"$kept" | tail -n 1 | tr -d '\r')" = "[all]" ] || echo "[all]"
            printf '%s\n' "$first" "$lines" "$last"
        fi
    } >"$boot_config.new"
    if cmp -s "$boot_config" "$boot_config.new"; then
        rm "$boot_config.new"
        return
    fi
    [ -e "$boot_config.before-repcam" ] || cp "$boot_config" "$boot_config.before-repcam"
    sync "$boot_config.new"
    mv "$boot_config.new" "$boot_config"
    echo "Wrote the pins' boot levels to $boot_config."
}

# The service may write to its settings only while it serves the page.
install_page() {
    if "$venv/bin/python" -I -m repcam.web.settings.turn_on "$settings/config.yaml" "$wants_page"; then
        install -D -m 644 "$checkout/systemd/page.conf" "$page_unit"
        chmod g+w "$settings"
    else
        rm -f "$page_unit"
        chmod g-w "$settings"
    fi
}

start_service() {
    install -m 644 "$checkout/systemd/repcam.service" /etc/systemd/system/repcam.service
    systemctl daemon-reload
    systemctl enable --quiet repcam
    systemctl restart repcam || fail "repcam did not start; \`sudo repcam check\` says why"
    echo "repcam runs. Its settings are in $settings/config.yaml; try them with \`sudo repcam check\`."
    [ ! -e "$page_unit" ] || "$venv/bin/repcam" password --if-none
}

check_machine
choose_page "$@"
install_packages
install_program
compile_kernels
install_user
install_config
install_boot_lines
install_page
start_service
