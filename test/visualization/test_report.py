import os
import shutil
from dataclasses import replace

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from support.furnished import result_of
from support.rooms import bedroom, dining_room
from support.walked_folder import write_walk

from scene_describer.visualization.report import Report

MARKUP = "<img src=x onerror=\"document.title='run'\"></svg></script>&amp;"
QUIET = (
    "headless",
    "disable-gpu",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
)


@pytest.fixture(scope="module")
def results():
    scene = bedroom()
    objects = (replace(scene.objects[0], name=MARKUP), *scene.objects[1:])
    return [result_of(replace(scene, frame=MARKUP, objects=objects)), result_of(dining_room())]


@pytest.fixture(scope="module")
def browser():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in (*QUIET, "window-size=1300,1100", *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture(scope="module")
def stills(results, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    report = Report(path)
    for result in results:
        report.add(result.frame, result.graph, result.description, result.news)
    return path


@pytest.fixture
def page(browser, stills):
    browser.get(stills.as_uri())
    return browser


def test_names_stay_text_and_nothing_is_fetched(page, results):
    assert page.find_element(By.TAG_NAME, "h2").text == MARKUP
    assert MARKUP in results[0].text
    assert page.find_element(By.CSS_SELECTOR, ".words p").text == results[0].text
    assert page.execute_script("return [...document.images].map(image => image.naturalWidth)") == [640, 640]
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert (page.title, page.get_log("browser")) == ("What the robot saw", [])


def test_pointing_at_a_sentence_lights_up_its_objects(page, results):
    sentence = results[0].description.sentences[-1]
    target = page.find_element(By.TAG_NAME, "section").find_elements(By.CLASS_NAME, "sentence")[-1]
    webdriver.ActionChains(page, duration=0).move_to_element(target.find_element(By.TAG_NAME, "b")).perform()
    for drawing in (".view", ".plan", ".graph"):
        shapes = page.find_element(By.TAG_NAME, "section").find_elements(
            By.CSS_SELECTOR, f"{drawing} [data-object]"
        )
        lit = {
            int(one.get_attribute("data-object"))
            for one in shapes
            if one.value_of_css_property("opacity") == "1"
        }
        assert lit == set(sentence.objects)
    webdriver.ActionChains(page, duration=0).move_to_element(page.find_element(By.TAG_NAME, "h1")).perform()
    assert page.find_elements(By.CLASS_NAME, "lit") == []


def test_the_browser_decodes_the_speech(page, results):
    seconds = page.execute_async_script(
        """const [done] = arguments, audio = document.querySelectorAll("audio")[1];
        audio.onloadedmetadata = () => done(audio.duration);
        audio.onerror = () => done(0);
        audio.preload = "metadata";
        audio.load();"""
    )
    assert 0.2 < seconds / len(results[1].text.split()) < 0.8


def test_a_sequence_opens_with_its_map_and_timeline_and_then_has_keyframes_only(browser, tmp_path):
    def rename(one):
        return replace(one, name=MARKUP) if one.name == "chair" else one

    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent.trim())"
        return browser.execute_script(script, selector)

    results = write_walk(tmp_path, lambda scene: scene.with_each_object(rename))
    browser.get((tmp_path / "report.html").as_uri())
    sections = browser.find_elements(By.TAG_NAME, "section")
    assert [one.get_attribute("class") for one in sections] == ["overview", *["keyframe"] * 3]
    assert texts(".inventory li:has(img) b") == ["table", MARKUP]
    assert " ".join(texts(".timeline .sentence")) == results[0].announcement.text
    assert len(texts(".timeline audio")) == 1 and texts(".legend span")[-1] == "path, 0.5 m"
    assert browser.execute_script("return [...document.images].every(image => image.naturalWidth)")

    card = browser.find_element(By.CSS_SELECTOR, ".inventory li")
    webdriver.ActionChains(browser, duration=0).move_to_element(card).perform()
    shapes = browser.find_elements(By.CSS_SELECTOR, ".map polygon")
    lit = [one.get_attribute("data-object") for one in shapes if one.value_of_css_property("opacity") == "1"]
    assert lit == [card.get_attribute("data-object")]
    browser.find_element(By.CSS_SELECTOR, ".timeline a").click()
    assert texts(":target h2") == ["0:00.0 100.0"]
    assert (browser.title, browser.get_log("browser")) == ("What the robot saw", [])
