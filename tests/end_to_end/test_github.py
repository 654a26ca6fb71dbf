"""How the jobs meet GitHub's faults, and whether the stand-in for gh is like the real one."""

import json
import os
import shutil
import socketserver
import subprocess
import sys
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler
from unittest import mock

import fake_gh
from driver import ROOT
from hosted import JobTest

sys.path.insert(0, str(ROOT / "ci"))
import github  # noqa: E402
from command_line import JobError  # noqa: E402

REAL_GH = shutil.which("gh")
ISSUES = f"repos/{fake_gh.REPOSITORY}/issues"
SECONDARY = "You have exceeded a secondary rate limit."


def fault(method, status, **more):
    return {"method": method, "status": status} | more


class Faults(JobTest):
    def waits_for(self, *faults):
        """The seconds that are waited in posting one comment."""
        self.set_github(comments=[], faults=faults)
        with (
            mock.patch.dict(os.environ, self.env, clear=True),
            mock.patch("sys.stderr"),
            mock.patch("time.sleep") as sleep,
        ):
            github.gh.hand_over_token()
            github.Repository(fake_gh.REPOSITORY, fake_gh.BOT).keep_comment(7, "mark", ["text"])
        self.assertEqual(len(self.github()["comments"]), 1)
        return [call.args[0] for call in sleep.call_args_list]

    def test_passing_faults_are_waited_out_and_post_nothing_twice(self):
        self.assertEqual(self.waits_for(*(fault("GET", k) for k in (502, 0, 503))), [1, 2, 4])
        for works in (True, False):
            self.assertEqual(self.waits_for(fault("POST", 502, works=works)), [1])
        for status in (403, 429):
            asked = fault("POST", status, message=SECONDARY, headers={"Retry-After": "37"})
            self.assertEqual(self.waits_for(asked), [37])
            self.assertEqual(self.waits_for(fault("GET", status, message=SECONDARY)), [60])
        spent = {"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": str(int(time.time()) + 500)}
        (waited,) = self.waits_for(fault("GET", 403, headers=spent))
        self.assertTrue(300 < waited <= 500, waited)

    def test_lasting_faults_end_the_job(self):
        for faults in (
            [fault("POST", 403, message="Resource not accessible by integration")],
            [fault("GET", 429, headers={"Retry-After": "3600"})],
            [fault("GET", 502)] * 6,
        ):
            with self.assertRaisesRegex(JobError, f"HTTP {faults[0]['status']}"):
                self.waits_for(*faults)
        del self.env["GH_TOKEN"]
        with self.assertRaisesRegex(JobError, "gh auth login"):
            self.waits_for()


@unittest.skipUnless(REAL_GH, "gh is not installed")
class StandIn(JobTest):
    def serve(self):
        """The stand-in's GitHub, on a socket to which the real gh sends every request."""
        test = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def answer(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.headers.get("Transfer-Encoding") == "chunked":
                    while size := int(self.rfile.readline(), 16):
                        sent += self.rfile.read(size + 2)[:-2]
                    self.rfile.readline()
                test.seen = self.headers["Host"], self.headers["Authorization"]
                fields = json.loads(sent or "{}")
                status, headers, text = fake_gh.respond(
                    test.github(), self.command, self.path, fields
                )
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

            do_GET = do_POST = do_PATCH = answer

        server = socketserver.ThreadingUnixStreamServer(str(self.folder / "socket"), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        (self.folder / "config.yml").write_text(f"http_unix_socket: {self.folder}/socket\n")
        self.env |= {"GH_CONFIG_DIR": str(self.folder), "GH_NO_UPDATE_NOTIFIER": "1"}
        self.env |= {"GH_TELEMETRY": "false", "CLICOLOR_FORCE": "0"}

    def both(self, method, path, fields=None, env=None):
        """What the real gh and the stand-in give."""
        words = [
            "api",
            "--include",
            "--method",
            method,
            path,
            *(["--input", "-"] if fields else []),
        ]
        options = {"input": json.dumps(fields).encode(), "env": self.env | (env or {})}
        done = [
            subprocess.run([gh, *words], capture_output=True, **options)
            for gh in (REAL_GH, self.folder / "bin/gh")
        ]
        return [(one.returncode, one.stdout, one.stderr) for one in done]

    def test_it_prints_and_fails_as_the_real_one_does(self):
        self.serve()
        self.set_github(
            host="github.com", issues=[{"number": k, "state": "open"} for k in range(130)]
        )
        for request in (
            ("GET", ISSUES),
            ("GET", f"{ISSUES}?per_page=500&page=2"),
            ("POST", ISSUES, {"title": "@file", "body": "{owner}\n"}),
            ("PATCH", f"{ISSUES}/1", {"body": "x" * 65537}),
            ("PATCH", f"{ISSUES}/999", {"state": "closed"}),
        ):
            self.assertEqual(*self.both(*request))
        for one in (fault("GET", 502), fault("GET", 403, headers={"Retry-After": "3"})):
            self.set_github(faults=[one])
            self.assertEqual(*self.both("GET", ISSUES))
        self.assertEqual(self.seen, ("api.github.com", f"token {fake_gh.TOKEN}"))
        for _, printed, _ in self.both("GET", ISSUES, env={"CLICOLOR_FORCE": "1"}):
            self.assertIn(b"\x1b[", printed)
        self.assertEqual([one[0] for one in self.both("GET", ISSUES, env={"GH_TOKEN": ""})], [4, 4])

        self.set_github(host="github.test")
        enterprise = {
            "GH_HOST": "github.test",
            "GH_ENTERPRISE_TOKEN": fake_gh.TOKEN,
            "GH_TOKEN": "",
        }
        self.assertEqual(*self.both("GET", ISSUES, env=enterprise))
        self.assertEqual(self.seen, ("github.test", f"token {fake_gh.TOKEN}"))
