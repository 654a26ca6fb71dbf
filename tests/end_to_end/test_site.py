"""The site of a history, in a real browser."""

import functools
import http.server
import json
import shutil
import threading
import unittest

from browser import start_browser
from driver import wait_until
from selenium.webdriver import ActionChains, Keys
from test_history import Runs

HOSTILE = "</script><img src=x onerror=alert(1)><!--\u202e\x1b"
SHOWN = r"</script><img src=x onerror=alert(1)><!--\u202e\x1b"


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@unittest.skipUnless(shutil.which("chromedriver"), "it needs Chromium")
class Site(Runs):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        for k in range(30):
            for compiler in ("gcc", "clang"):
                times = {"sum": 200 if k >= 20 else 100, HOSTILE: 120 if k >= 10 else 100}
                times |= {f"flat/{n}": 100 for n in range(20)}
                subject = HOSTILE if k == 10 else f"Change {k}"
                context = {"commit": f"c{k}", "commit_subject": subject, "compiler": compiler}
                self.benchmark_run(f"{k}{compiler}.json", k, times, **context)
        self.cases("history", "runs", "--commit-url=https://example.com/{}/", status=1)

    def show(self, address=None, **env):
        done = self.tare("report", "out.json", "--out", "site", env={"TARE_PYTHON": "none"} | env)
        self.browser.get(address or (self.folder / "site/index.html").as_uri())
        return done

    def tearDown(self):
        problems = [entry["message"] for entry in self.browser.get_log("browser")]
        self.assertEqual([text for text in problems if "favicon" not in text], [])

    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((part) => part.offsetParent).map((part) => part.textContent)"""
        return self.browser.execute_script(script, selector)

    def drawn(self, figure):
        """The values of the plot, once it has been scrolled to."""
        self.browser.execute_script("arguments[0].scrollIntoView()", figure)
        script = """return Chart.getChart(arguments[0].querySelector('canvas'))
            ?.data.datasets[0].data.map((point) => point.y)"""
        wait_until(lambda: figure.find_elements("css selector", "canvas"))
        return self.browser.execute_script(script, figure)

    def test_the_trend_comes_first_then_findings_with_plots_then_families_with_their_classes(self):
        self.show()
        commits = ["Commit c20: Change 20", f"Commit c10: {SHOWN}"]
        self.assertEqual(self.texts("h2"), ["The whole suite", *commits, "Every case"])
        self.assertRegex(
            self.texts("#trend figcaption")[0], "4.1% worse .* 22 cases . (gcc|clang)$"
        )
        self.assertEqual(self.drawn(self.find("#trend figure")[0])[:10], [1] * 10)
        self.assertEqual(self.drawn(self.find(".finding figure")[1]), [100] * 10 + [120] * 20)
        self.assertEqual(self.texts("h3"), ["flat", "Other cases"])
        self.assertCountEqual(self.texts("h4")[-2:], ["sum", SHOWN])
        self.assertEqual((self.find("img"), len(self.find("script"))), ([], 4))
        figures = self.find(".case figure")
        self.assertEqual(len(figures), 44)
        self.assertEqual(figures[0].rect["y"], figures[1].rect["y"])
        self.assertEqual(self.drawn(figures[1]), [100] * 30)

    def test_a_point_gives_its_commit_subject_and_link(self):
        self.show()
        self.find(".finding td a")[0].click()
        self.drawn(self.find("figure:target")[0])
        self.assertRegex(self.texts(":target .point")[0], "200 ns, a step .2.00x worse.*Change 20")
        (canvas,) = self.find(":target canvas")
        script = """const {x, y} = Chart.getChart(arguments[0]).getDatasetMeta(0).data[9];
            return [x - arguments[0].clientWidth / 2, y - arguments[0].clientHeight / 2 - 2]"""
        offset = self.browser.execute_script(script, canvas)
        ActionChains(self.browser).move_to_element_with_offset(canvas, *offset).click().perform()
        wait_until(lambda: self.texts(":target .point")[0].endswith("c9 Change 9"))
        canvas.send_keys(Keys.ARROW_RIGHT)
        self.assertTrue(self.texts(":target .point")[0].endswith(f"c10 {SHOWN}"))
        (link,) = self.find(":target .point a")
        self.assertEqual(link.get_attribute("href"), "https://example.com/c10/")

    def test_the_search_finds_cases_and_commits_when_served_from_a_subfolder(self):
        handler = functools.partial(QuietHandler, directory=self.folder)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.show(f"http://127.0.0.1:{server.server_port}/site/#q=FLAT+19")
        self.assertEqual((self.texts("h4"), self.texts(".finding")), (["flat/19"], []))
        self.assertEqual(self.drawn(self.find(".case:not([hidden]) figure")[0]), [100] * 30)
        (box,) = self.find("#search")
        box.clear()
        box.send_keys("change 20")
        self.assertEqual((self.texts("h4"), len(self.texts(".finding"))), (["sum"], 1))
        self.assertTrue(self.browser.current_url.endswith("#q=change+20"))

    def test_only_a_web_address_becomes_a_link(self):
        (self.folder / "out.json").write_text(
            json.dumps(self.stored | {"commit_url": "javascript:alert('{}')"})
        )
        self.show()
        self.assertEqual(self.find("a:not([href^='#'])"), [])

    def test_an_older_history_gets_findings_and_without_the_library_it_says_so(self):
        del self.stored["findings"]
        (self.folder / "out.json").write_text(json.dumps(self.stored))
        self.assertIn("libjs-chart.js", self.show(TARE_CHART_JS="absent").stderr)
        self.assertEqual((len(self.find(".finding")), len(self.texts("h4"))), (2, 22))
        self.assertIn("libjs-chart.js", self.texts("p b")[0])
