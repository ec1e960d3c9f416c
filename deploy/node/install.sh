#!/bin/sh
# Installs or upgrades the node on Raspberry Pi OS (64-bit). Run it as root, from a checkout.
set -eu
here=$(dirname "$(readlink -f "$0")")

apt-get update
apt-get install --yes --no-install-recommends python3-venv fswebcam
id paddynode >/dev/null 2>&1 || useradd --system --home-dir /var/lib/paddynode --groups video,dialout paddynode
install -d -o paddynode -g paddynode -m 700 /var/lib/paddynode

python3 -m venv /opt/paddynode
/opt/paddynode/bin/pip install --no-cache-dir --constraint "$here/../../requirements.lock" "$here"

# By hand too, the command runs as the service's user on the service's folder.
cat >/usr/local/bin/paddynode <<'WRAPPER'
#!/bin/sh
exec sudo -u paddynode env PADDYNODE_DATA=/var/lib/paddynode /opt/paddynode/bin/paddynode "$@"
WRAPPER
chmod 755 /usr/local/bin/paddynode

"$here/prepare-pi.sh"

install -m 644 "$here/paddynode.service" /etc/systemd/system/
systemctl daemon-reload
systemctl try-restart paddynode
