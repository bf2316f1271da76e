"""Drives each control of a report's page in Chromium, opened as a file, at two widths."""

import shutil
from xml.etree import ElementTree

import pytest

from fimibench.report import render
from made_runs import HOSTILE, write_troubled_run

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 380, "height": 740}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        pytest.skip("no Chromium is installed")
    with playwright.sync_playwright() as driver:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield driver.chromium.launch(executable_path=program, args=offline)


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    """The folder of a report, with a copy of its page that has no other file beside it."""
    folder = tmp_path_factory.mktemp("page")
    shutil.copy(render([write_troubled_run(folder / "run")], folder / "report"), folder)
    return folder


@pytest.fixture(params=SCREENS)
def page(request, browser, report):
    with browser.new_context(**SCREENS[request.param]) as context:
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("request", lambda asked: problems.append(asked.url))
        page.goto((report / "report.html").as_uri())
        page.set_default_timeout(20_000)
        yield page
        assert problems == [(report / "report.html").as_uri()]


def choose(page, menu, label, checked):
    page.locator(f"#menu_{menu} summary").click()
    page.locator(f"#menu_{menu}").get_by_label(label, exact=True).set_checked(checked)
    page.keyboard.press("Escape")


def figure(page, title):
    return page.locator("figure").filter(has=page.get_by_text(title, exact=True))


def column(table, heading):
    place = table.locator("th").all_text_contents().index(heading) + 1
    return table.locator(f"tbody tr:visible td:nth-child({place})").all_text_contents()


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_the_page_opens_with_the_findings_and_labels_stay_text(page):
    expect(page.locator(".findings li").first).to_be_in_viewport()
    findings = page.locator(".findings").inner_text()
    assert findings.startswith("lcm ranks first for itemsets overall (16 cells).")
    assert all(
        word in findings for word in ("FIMI's", "timed out", "1 crashed", "1 wrong", HOSTILE)
    )
    assert page.title() == "run: fimibench"
    assert page.locator("img, b").count() == 0


def test_nothing_is_wider_than_the_window_and_no_type_is_tiny(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    smallest = page.evaluate("""() => Math.min(...[...document.querySelectorAll("figure text")]
        .filter((text) => text.getClientRects().length)
        .map((text) => [parseFloat(text.style.fontSize), text.getScreenCTM()])
        .map(([size, { a, b }]) => size * Math.hypot(a, b)))
    """)
    assert 6.9 < smallest < 12
    if page.viewport_size["width"] > 1000:
        cut = "boxes => boxes.filter((box) => box.scrollWidth > box.clientWidth).length"
        assert page.locator(".table .scroll").evaluate_all(cut) == 0


@pytest.mark.parametrize(
    ("tip", "lines"),
    [
        ("eclat: 13.5 s", ["13.1 s to 13.7 s in 3 repeats", "support 600", "630 itemsets"]),
        ("flaky: crashed", ["support 300", "<b>crashed</b>"]),
    ],
)
def test_the_values_of_a_point_appear_under_the_pointer(page, tip, lines):
    plot = figure(page, "chess: all itemsets: time by support")
    plot.scroll_into_view_if_needed()
    box = plot.locator(f'circle[data-tip^="{tip}"]').bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    drawn = plot.locator("g[data-tags] use").evaluate_all(
        "marks => marks.map((mark) => mark.getBoundingClientRect())"
    )
    assert any(
        mark["left"] < x < mark["right"] and mark["top"] < y < mark["bottom"] for mark in drawn
    )
    page.wait_for_timeout(100)  # The scrolling would hide the tip again.
    is_phone = page.viewport_size["width"] < 1000
    (page.touchscreen.tap if is_phone else page.mouse.move)(x, y)
    for line in (tip, *lines):
        expect(page.get_by_role("tooltip")).to_contain_text(line)
    expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)
    page.mouse.move(1, y)
    expect(page.get_by_role("tooltip")).to_be_hidden()


def test_a_miner_is_hidden_in_figures_rows_and_columns_and_comes_back(page):
    plot = figure(page, "shop: all itemsets: time by support")
    marks = plot.locator("use:visible").count()
    choose(page, "miner", HOSTILE, False)
    assert plot.locator("use:visible").count() == marks - 5  # four points, and the legend's
    assert "onerror" not in "".join(plot.locator("text:visible").all_text_contents())
    assert HOSTILE not in column(page.locator("#ranking .table").first, "miner")
    times = page.locator("#times table")
    assert times.locator("th:visible").all_text_contents()[-3:] == ["apriori", "flaky", "liar"]
    assert times.locator("tbody tr").first.locator("td:visible").count() == 10
    expect(page.locator("#the_hidden")).to_contain_text(HOSTILE)

    page.locator("#menu_miner summary").click()
    page.get_by_role("button", name="None").click()
    expect(page.locator("#menu_miner summary")).to_contain_text("0/6")
    page.get_by_role("button", name="All", exact=True).click()
    assert plot.locator("use:visible").count() == marks
    expect(page.locator("#the_hidden")).to_be_hidden()


def test_datasets_tasks_and_measures_can_be_chosen(page):
    def plots():
        return page.locator("#chess figcaption:visible, #shop figcaption:visible").count()

    assert plots() == 8
    choose(page, "dataset", "chess", False)
    choose(page, "task", "closed", False)
    assert plots() == 2
    expect(page.locator("#chess")).to_be_hidden()
    assert column(page.locator("#times"), "dataset") == ["shop"] * 4
    choose(page, "measure", "process time", False)
    choose(page, "measure", "peak memory", False)
    choose(page, "measure", "job time", True)
    assert plots() == 1
    expect(page.locator("#shop figure:visible")).to_contain_text("job time (s)")
    expect(page.locator("#ranking .table:visible").first).to_contain_text("Ranked by job time")


def test_a_table_is_sorted_filtered_and_shown_in_full(page):
    table = page.locator("#results .table")
    assert len(column(table, "miner")) == 15
    table.get_by_role("button", name="Show all 96 rows").click()
    table.get_by_role("button", name="process_s").click()
    times = column(table, "process_s")
    assert (len(times), times[0], times[-1]) == (96, "1.70", "")
    table.get_by_role("button", name="process_s").click()
    assert column(table, "process_s")[0] == "49.5"
    table.get_by_role("searchbox").fill("Apriori timeout")
    assert column(table, "support") == ["300", "100", "300", "100", "100", "100"]
    expect(table).to_contain_text("6 of 96 rows match.")
    table.get_by_role("combobox").select_option(label="in process_s")
    table.get_by_role("searchbox").fill("> 45 <=45.5")
    assert set(column(table, "process_s")) == {"45.5"}


def test_tables_and_figures_can_be_downloaded_from_the_page_alone(page, report):
    for form in ("CSV", "Markdown", "LaTeX"):
        name, content = download(page, page.locator("#times").get_by_role("link", name=form))
        assert content == (report / "report" / "tables" / name).read_bytes()
    choose(page, "miner", "eclat", False)
    name, content = download(page, page.locator("#shop").get_by_role("link", name="SVG").first)
    assert name == "shop-all-itemsets-time-by-support.svg"
    svg = ElementTree.fromstring(content)
    assert "process time (s)" in "".join(svg.itertext())
    hidden = svg.findall(".//{http://www.w3.org/2000/svg}g[@display='none']")
    assert "".join(text for group in hidden for text in group.itertext()) == "eclat (fimine)"


def test_the_contents_lead_to_the_plots_and_their_key(page):
    page.get_by_text("Contents").click()
    page.get_by_role("link", name="Plots").click()
    expect(page.get_by_role("navigation")).to_be_hidden()
    expect(page.get_by_text("The range of the repeats.")).to_be_in_viewport()


def test_the_theme_follows_the_system_and_the_button(page):
    body, plot = page.locator("body"), page.locator("figure svg").first
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(20, 20, 20)")
    expect(plot).not_to_have_css("filter", "none")
    page.get_by_role("button", name="Light").click()
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(plot).to_have_css("filter", "none")


def test_print_is_light_and_has_every_row_and_column(page):
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("header")).to_be_hidden()
    assert len(column(page.locator("#results"), "miner")) == 96
    edges = "parts => parts.map((part) => part.getBoundingClientRect().right)"
    assert max(page.locator("table, figure svg").evaluate_all(edges)) <= 700.5
