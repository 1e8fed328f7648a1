#!/bin/bash -e
# Every card gets a copy of this, so nothing secret may be made here: the first boot does that.
install -m 644 "$REPCAM_DEB" "$ROOTFS_DIR/var/cache/repcam.deb"
install -D -m 755 files/first-boot "$ROOTFS_DIR/usr/local/libexec/repcam-first-boot"
units=$ROOTFS_DIR/etc/systemd/system
install -D -m 644 files/repcam-first-boot.service "$units/repcam-first-boot.service"
install -D -m 644 files/comitup.conf "$units/comitup.service.d/repcam.conf"
install -D -m 644 files/comitup-web.conf "$units/comitup-web.service.d/repcam.conf"

on_chroot <<'END'
set -e
apt-get install --yes --no-install-recommends /var/cache/repcam.deb
rm /var/cache/repcam.deb
systemctl enable repcam-first-boot
END
