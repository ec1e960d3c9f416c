import subprocess
import sys

import pytest
from click.testing import CliRunner

from detection.models import Photo
from devices import registration
from paddynode import health
from paddynode.cli import main
from paddynode.config import Config
from paddynode.modem.emulator import Emulator, Text
from tests.support import world
from tests.support.needs import ROOT


@pytest.fixture
def paddynode(tmp_path):
    def invoke(*arguments):
        return CliRunner().invoke(
            main, arguments, env={"PADDYNODE_DATA": str(tmp_path / "pi")}, catch_exceptions=False
        )

    return invoke


def test_a_code_enrols_once_and_its_token_is_kept_private(paddynode, live_server, node, tmp_path):
    code = registration.issue_code(node)
    enrol = ("enrol", "--server", live_server.url + "/", "--code", code.lower())
    assert "Enrolled as N1, on plot A1" in paddynode(*enrol).output
    token = Config.load(tmp_path / "pi").token
    again = paddynode(*enrol)
    assert (again.exit_code, Config.load(tmp_path / "pi").token) == (1, token)
    assert "wrong, used or expired" in again.output
    assert (tmp_path / "pi/config.json").stat().st_mode & 0o077 == 0


def test_doctor_names_each_fault_with_its_cure_and_passes_once_they_are_mended(
    paddynode, live_server, node, tmp_path
):
    with Emulator() as modem:
        hardware = ("--camera", f"folder:{tmp_path}/camera", "--modem", modem.port)
        paddynode("enrol", "--server", live_server.url, "--token", node.token, *hardware)
        modem.sim_inserted = False
        token = registration.roll_token(node)
        sick = paddynode("doctor")
        assert sick.exit_code == 1
        assert all(cure in sick.output for cure in ("Create it", "Insert one", "Get a new code"))

        modem.sim_inserted = True
        (tmp_path / "camera").mkdir()
        paddynode("enrol", "--server", live_server.url, "--token", token)
        well = paddynode("doctor")
    assert [line.split()[:2] for line in well.output.splitlines()] == [
        ["ok", part] for part in ("camera", "disk", "server", "clock", "modem")
    ]


def test_a_pi_enrolled_as_another_node_does_not_send_its_old_photos(paddynode, boot_node, live_server, plot):
    pi = boot_node("pi")
    pi.link.cut()
    pi.see_disease(days=2)
    pi.work()
    token = world.make_node(plot, "N2").token
    assert "2 photos" in paddynode("enrol", "--server", live_server.url, "--token", token).output
    pi.boot().work()
    assert pi.runner.contact.in_reach
    assert (Photo.objects.count(), len(list((pi.folder / "spool").iterdir()))) == (0, 2)


def test_sms_sends_without_enrolment(paddynode):
    with Emulator() as modem:
        assert paddynode("sms", "--modem", modem.port, "--to", "+84 912 345 678", "Đạo ôn").exit_code == 0
    assert modem.sent == [Text("+84912345678", "Đạo ôn", 1)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run", "not enrolled"),
        ("enrol --server 127.0.0.1 --code X", "must look like"),
        ("enrol --server https://127.0.0.1", "either --code or --token"),
        ("configure --camera webcam", "usb, usb:DEVICE, pi or folder:PATH"),
        ("configure --pin 12", "4 to 8 digits"),
    ],
)
def test_a_mistake_is_named(paddynode, arguments, cause):
    result = paddynode(*arguments.split())
    assert result.exit_code
    assert cause in result.output


@pytest.mark.slow
def test_the_node_imports_only_what_its_own_distribution_installs():
    script = "import sys, paddynode.cli, paddynode.runner, paddynode.doctor; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    server_only = {"django", "celery", "torch", "onnx", "yaml", "tqdm", "phonenumbers", "matplotlib", "cv2"}
    assert not server_only & set(loaded.stdout.split())


@pytest.mark.parametrize("internet", ["wifi", "gsm"])
def test_preparing_a_pi_turns_memory_limits_on_and_keeps_modemmanager_off_the_modem(tmp_path, internet):
    files = {
        "boot/firmware/cmdline.txt": "console=tty1 rootwait\n",
        "sys/fs/cgroup/cgroup.controllers": "cpuset cpu io pids\n",
        "etc/NetworkManager/system-connections/link": f"[connection]\ntype={internet}\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert health.lacks_memory_limits(tmp_path)
    for _ in range(2):
        subprocess.run([ROOT / "deploy/node/prepare-pi.sh", tmp_path], check=True, capture_output=True)
    assert (
        tmp_path / "boot/firmware/cmdline.txt"
    ).read_text() == "console=tty1 rootwait cgroup_enable=memory\n"
    assert "ID_MM_PORT_IGNORE" in (tmp_path / "etc/udev/rules.d/77-paddynode.rules").read_text()
    assert (tmp_path / "etc/systemd/system/ModemManager.service").is_symlink() == (internet == "wifi")
