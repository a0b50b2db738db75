#!/usr/bin/env python3
"""Tests `kpad toolchain` on folders and an index of its own. Its argument is the kpad."""

import base64
import http.server
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

from mock_wheels import HEADERS, write_wheels

KPAD = sys.argv.pop(1)


class Index(http.server.ThreadingHTTPServer):
    """Serves a folder of wheels as a package index does."""

    def __init__(self, wheels: Path) -> None:
        super().__init__(("127.0.0.1", 0), IndexPage)
        self.wheels = wheels
        self.address = f"127.0.0.1:{self.server_port}"
        self.authorization: str | None = None
        self.stalls = False
        self.stalled = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class IndexPage(http.server.BaseHTTPRequestHandler):
    server: Index

    def do_GET(self) -> None:
        index = self.server
        _, kind, name, *_ = self.path.split("/")
        if self.headers["Authorization"] != index.authorization:
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        if kind == "simple":
            for path in index.wheels.glob(name.replace("-", "_") + "-*"):
                self.wfile.write(f'<a href="../../files/{path.name}#sha256=0">{path.name}</a>'.encode())
        elif index.stalls and "headers" in name:
            index.stalled.set()
            self.rfile.read(1)
        else:
            self.wfile.write((index.wheels / name).read_bytes())

    def log_message(self, *_: object) -> None:
        pass


class ToolchainTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name).resolve()
        self.fetched = self.home / ".local/share/kernelpad/cuda"
        self.wheels = self.home / "wheels"
        write_wheels(self.wheels)
        self.index = Index(self.wheels)
        self.addCleanup(self.index.server_close)
        self.addCleanup(self.index.shutdown)
        self.environment = {
            "HOME": str(self.home),
            "PATH": "/nowhere",
            "KERNELPAD_PYTHON": sys.executable,
            "KERNELPAD_CUDA": str(self.fetched),
            "KERNELPAD_WHEELS": str(self.wheels / "wheels.json"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"http://{self.index.address}/simple",
        }

    def kpad(self, *words: str) -> dict[str, Any]:
        done = subprocess.run([KPAD, *words, "--json"], env=self.environment, cwd=self.home, capture_output=True)
        self.progress = done.stderr.decode()
        return {**json.loads(done.stdout), "exit": done.returncode}

    def write(self, *names: str) -> None:
        for name in names:
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).touch()

    def installed(self) -> list[str]:
        return sorted(path.name for path in self.fetched.glob("*") if path.name != ".lock")

    def assert_fetch_fails(self, cause: str) -> str:
        report = self.kpad("toolchain", "--fetch")
        self.assertEqual(report["exit"], 5)
        self.assertIn(cause, report["message"])
        self.assertEqual(self.installed(), [])
        return str(report["message"])

    def start_stalled_fetch(self) -> "subprocess.Popen[bytes]":
        self.index.stalls = True
        command = [KPAD, "toolchain", "--fetch"]
        fetch = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(fetch.wait)
        self.addCleanup(fetch.kill)
        self.assertTrue(self.index.stalled.wait(120))
        self.index.stalls = False
        return fetch

    def test_a_kernel_runs_after_a_fetch(self) -> None:
        found = json.loads(subprocess.run([KPAD, "toolchain", "--json"], capture_output=True, check=True).stdout)
        write_wheels(self.wheels, next(Path(each["library"]) for each in found["compilers"] if each["chosen"]))
        (self.home / "k.cu").write_text('__global__ void k() { if (threadIdx.x + blockIdx.x == 0) printf("hi"); }')
        self.assertIn("kpad toolchain --fetch", self.kpad("run", "k.cu")["message"])
        before = self.kpad("toolchain")
        self.assertEqual((before["exit"], before["compilers"]), (5, []))

        after = self.kpad("toolchain", "--fetch")
        self.assertEqual((after["exit"], after["fetched"], after["missing"]), (0, before["missing"], []))
        self.assertEqual(after["compilers"][0]["origin"], "fetched")
        self.assertIn("100%", self.progress)
        self.assertTrue(os.access(after["nvdisasm"], os.X_OK))
        self.assertEqual((self.fetched / "nvdisasm/licences/mock-nvdisasm.txt").read_text(), "terms")
        self.assertEqual(self.kpad("run", "k.cu", "--device", "cpu")["stdout"], "hi")
        self.assertEqual(self.kpad("toolchain", "--fetch")["fetched"], [])

    def test_a_library_that_does_not_load_is_reported_and_fetched_again(self) -> None:
        for fetched in (["cu12", "nvdisasm"], ["cu12"]):
            report = self.kpad("toolchain", "--fetch", "--cuda", "12")
            self.assertEqual((report["exit"], report["fetched"]), (5, fetched))
            self.assertIn("Could not load", report["message"])
        self.assertEqual(self.installed(), ["cu12", "nvdisasm"])

    def test_an_altered_wheel_installs_nothing(self) -> None:
        next(self.wheels.glob("mock_nvdisasm*")).write_bytes(b"altered")
        self.assert_fetch_fails("wrong SHA-256")

    def test_a_wheel_that_the_index_lacks_is_named(self) -> None:
        next(self.wheels.glob("mock_headers*")).unlink()
        self.assert_fetch_fails("Could not find mock-headers 1.0")

    def test_a_password_is_sent_and_never_shown(self) -> None:
        self.index.authorization = "Basic " + base64.b64encode(b"me:se@cret").decode()
        self.environment["PIP_INDEX_URL"] = f"http://me:mistaken@{self.index.address}/simple"
        self.assertNotIn("mistaken", self.assert_fetch_fails("Forbidden"))
        self.environment["PIP_INDEX_URL"] = f"http://me:se%40cret@{self.index.address}/simple"
        self.assertIn("nvdisasm", self.kpad("toolchain", "--fetch")["fetched"])

    def test_pips_file_may_name_a_folder_of_wheels(self) -> None:
        settings = self.home / "pip.conf"
        settings.write_bytes(f"\ufeff[global]\r\nno_index = true\r\nfind-links =\r\n  {self.wheels}\r\n".encode())
        self.environment["PIP_CONFIG_FILE"] = str(settings)
        self.index.authorization = "nobody's"
        self.assertIn("nvdisasm", self.kpad("toolchain", "--fetch")["fetched"])

    def test_a_newer_list_of_wheels_is_refused(self) -> None:
        (self.wheels / "wheels.json").write_text('{"format": 2}')
        self.assert_fetch_fails("has format 2")

    def test_nothing_is_fetched_that_would_not_be_searched(self) -> None:
        self.environment["KERNELPAD_CUDA"] = str(self.home / "elsewhere")
        self.assertIn("KERNELPAD_CUDA", self.kpad("toolchain", "--fetch")["message"])
        self.assertEqual(self.installed(), [])

    def test_two_fetches_do_not_mix_and_a_killed_one_is_cleared_away(self) -> None:
        fetch = self.start_stalled_fetch()
        self.assertIn("Another Kernelpad", self.kpad("toolchain", "--fetch")["message"])
        os.killpg(fetch.pid, signal.SIGKILL)
        fetch.wait()
        self.assertEqual(self.installed(), [".fetching"])
        self.kpad("toolchain", "--fetch", "--cuda", "12")
        self.assertEqual(self.installed(), ["cu12", "nvdisasm"])

    def test_what_pip_and_conda_installed_is_found(self) -> None:
        del self.environment["KERNELPAD_CUDA"]
        self.environment |= {"VIRTUAL_ENV": f"{self.home}/venv", "CONDA_PREFIX": f"{self.home}/conda"}
        user, venv = ".local/lib/python3.11/site-packages/nvidia", "venv/lib/python3.13/site-packages/nvidia"
        expected = {
            f"{user}/cuda_nvrtc/lib/libnvrtc.so.12": ("pip", []),
            f"{venv}/cu13/lib/libnvrtc.so.13": ("pip", HEADERS),
            "conda/lib/libnvrtc.so.13": ("conda", HEADERS[1:]),
            "inactive/lib/libnvrtc.so.12": ("conda", HEADERS),
        }
        wheels = ("cuda_runtime", "cuda_nvcc", "cuda_cccl", "curand")
        self.write(*(f"{user}/{wheel}/include/{header}" for wheel, header in zip(wheels, HEADERS, strict=True)))
        self.write(*expected, "conda/targets/x86_64-linux/include/cuda_fp16.h", ".conda/environments.txt")
        (self.home / ".conda/environments.txt").write_text(f"{self.home}/conda\r\n\r\n{self.home}/inactive\r\n")
        found = [
            (str(Path(each["library"]).relative_to(self.home)), (each["origin"], each["missing_headers"]))
            for each in self.kpad("toolchain")["compilers"]
            if each["library"].startswith(str(self.home))
        ]
        self.assertCountEqual(found, expected.items())


if __name__ == "__main__":
    unittest.main()
