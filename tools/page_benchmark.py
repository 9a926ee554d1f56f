"""How fast each view opens, and what the service costs, with 5,000 takes and an hour-long one.

python -m tools.page_benchmark FOLDER [--speech DIR]. The project is built in FOLDER, and used again if it is there.
"""

import argparse
import os
import re
import shutil
import statistics
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import soundfile

import edge
from edge.audio.alsa import BUFFER_S
from edge.audio.takes import HEADER
from edge.recorder.consent import set_speakers
from edge.recorder.ids import random_id
from edge.recorder.learning import catch_up_if_free
from edge.recorder.marks import Mark, add_marks
from edge.recorder.project import Project
from edge.recorder.prompts import store_prompts
from edge.recorder.takes import add_take, find_take, list_takes, path_of
from edge.recorder.tiers import Annotator
from tools.page_rig import Browser, Service, served, until
from tools.recorder_rig import FORMAT, SPEECH, PacedMicrophone, speech

TAKES, DIFFERENT, TAKE_S, CORRECTED, NAMED, REPEATS, RECORDED_S = 5000, 100, 2, 300, 30, 7, 30

_OPEN = """const [view, done] = arguments, main = document.querySelector("main"), began = performance.now();
new MutationObserver((_, observer) => {
  observer.disconnect();
  requestAnimationFrame(() => done(performance.now() - began));
}).observe(main, {attributeFilter: ["data-view"]});
location.hash = view;"""


def build(project: Path, sound: bytes) -> None:
    """Take 1 lasts an hour. The short takes are copies of a hundred, and some have corrections or a typed form."""
    (sounds := project.with_name("sounds")).mkdir(parents=True, exist_ok=True)
    samples = FORMAT.decode(sound)
    with soundfile.SoundFile(sounds / "0.wav", "w", FORMAT.rate_hz, 1, "PCM_24") as hour:
        while hour.frames < 3600 * FORMAT.rate_hz:
            hour.write(samples[: 3600 * FORMAT.rate_hz - hour.frames])
    for number in range(DIFFERENT):
        piece = samples[number * TAKE_S * FORMAT.rate_hz :][: TAKE_S * FORMAT.rate_hz]
        soundfile.write(sounds / f"word {number}.wav", piece, FORMAT.rate_hz, "PCM_24")
    edge.import_files(project, sounds, speakers=["Speaker 0"], consent="audio")
    shutil.rmtree(sounds)
    with Project(project) as opened:
        models, annotator = list_takes(opened)[1:], Annotator(opened)
        with opened.db.change():
            for number in range(len(models) + 2, TAKES + 2):
                model = models[number % len(models)]
                columns = {name: getattr(model, name) for name in ("rate_hz", "channels", "bits", "frames", "analysis")}
                phones = annotator.tiers(model)["phones"] if number < 2 * CORRECTED else []
                form = " ".join(phone.label for phone in phones) if number % 2 else ""
                take = find_take(
                    opened, add_take(opened, random_id(), number, gloss=f"gloss {number}", form=form, **columns)
                )
                os.link(path_of(opened, model), path_of(opened, take))
                copy = "INSERT INTO findings SELECT ?, part, end_s, shapes, data FROM findings WHERE take = ?"
                opened.db.run(copy, take.id, model.id)
                set_speakers(opened, take.id, [f"Speaker {number % 2}"])
                add_marks(
                    opened, take, [Mark("phones", a, min(b, TAKE_S), label) for a, b, label, _ in phones if not form]
                )
            store_prompts(opened, "list", [(f"word {number}", "", "") for number in range(2000)])
        catch_up_if_free(opened)


def cpu_s(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def memory_mb(pid: int | str, kind: str = "VmHWM") -> float:
    found = re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def wait_until_idle(service: Service) -> None:
    def idle() -> bool:
        before = cpu_s(service.process.pid)
        time.sleep(2)
        quiet = cpu_s(service.process.pid) - before < 0.04
        return quiet and not service.get("takes")["waiting"] and not service.get("state")["catching_up"]

    until(idle, 900)


def time_views(service: Service, browser: Browser) -> None:
    print("view; then medians in ms: elapsed, the service's CPU, the page's CPU")
    browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})

    def spent_ms() -> list[float]:
        metrics = {
            own["name"]: own["value"] for own in browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        }
        return [1000 * cpu_s(service.process.pid), 1000 * metrics["TaskDuration"]]

    browser.resize(1280)
    browser.get(f"{service.url}#device")
    browser.showing("device")
    views = ["setup", "record", "takes", "take/4000", "take/1", "sounds", "device"]
    times: dict[str, list[list[float]]] = {view: [] for view in views}
    for view in views * REPEATS:
        before_ms, elapsed_ms = spent_ms(), browser.execute_async_script(_OPEN, view)
        times[view].append([elapsed_ms, *(now - then for now, then in zip(spent_ms(), before_ms, strict=True))])
        time.sleep(0.2)
    for view, own in times.items():
        medians = ", ".join(f"{statistics.median(ms):.0f}" for ms in zip(*own, strict=True))
        print(f"{view}; {medians} (the first time: {', '.join(f'{ms:.0f}' for ms in own[0])})")
    browser.get("about:blank")
    late = "start=3500&end=3520"
    searches = ["takes?gloss=ss+49", "takes?phone=s&speaker=Speaker+1", f"takes/1?{late}", f"takes/1/picture?{late}"]
    for path in [*searches, f"takes/1/sound?{late}", "prompts?name=list", "state?serial=0"]:
        began, before = time.perf_counter(), cpu_s(service.process.pid)
        statuses = {service.ask(f"/api/{path}").status for _ in range(REPEATS)}
        spent = (time.perf_counter() - began, cpu_s(service.process.pid) - before)
        print(f"{path} {statuses}; " + ", ".join(f"{1000 * seconds / REPEATS:.0f}" for seconds in spent))


def record_with_pages(
    service: Service, browser: Browser, project: Path, microphone: PacedMicrophone, sound: bytes
) -> None:
    for view in ("record", "record", "takes"):
        browser.switch_to.new_window("window")
        browser.get(f"{service.url}#{view}")
        browser.showing(view)
    service.post("record", recording=True)
    began, before, dropped = time.monotonic(), cpu_s(service.process.pid), microphone.dropped_bytes
    while time.monotonic() - began < RECORDED_S:
        for view in ("take/1", "sounds", "device", "takes"):
            browser.go(view)
            time.sleep(1)
    share = (cpu_s(service.process.pid) - before) / (time.monotonic() - began)
    number = service.post("record", recording=False).json["saved"]["number"]
    with Project(project) as opened:
        stored = path_of(opened, take := find_take(opened, str(number))).read_bytes()[HEADER.size :]
    whole = stored[: (take.frames or 0) * FORMAT.frame_bytes] in sound * 2
    lost = f"{microphone.dropped_bytes - dropped} bytes dropped, {len(take.gaps)} gaps, bit-exact: {whole}"
    print(f"{take.duration_s:.0f} s recorded with three pages: {lost}; {share:.0%} of a core")


def time_report(service: Service) -> None:
    began, peak_mb, pid = time.monotonic(), 0.0, service.process.pid
    service.post("report")
    while service.get("report")["working"]:
        with suppress(OSError):
            children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
            peak_mb = max([peak_mb, *map(memory_mb, children)])
        time.sleep(0.2)
    print(f"report: {time.monotonic() - began:.0f} s, {peak_mb:.0f} MB in its own process; {service.get('report')}")


def time_download(service: Service) -> None:
    before = cpu_s(service.process.pid), time.monotonic()
    with closing(HTTPConnection("127.0.0.1", service.port, timeout=600)) as connection:
        connection.request("GET", "/api/export")
        response, size, spent_s = connection.getresponse(), 0, 0.0
        while piece := response.read(1 << 22):
            size, spent_s = size + len(piece), max(spent_s, cpu_s(service.process.pid) - before[0])
    print(f"download: {size / 1e6:.0f} MB in {time.monotonic() - before[1]:.0f} s, {spent_s:.0f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speech", type=Path, default=SPEECH)
    parser.add_argument("--quick", action="store_true", help="leave out the report and the download")
    args = parser.parse_args()
    project, sound = args.folder / "project", speech(args.speech, DIFFERENT * TAKE_S)
    if not project.exists():
        build(project, sound)
    with Project(project) as opened:
        opened.db.run("DELETE FROM glances")
        opened.db.run("DELETE FROM handouts")
    with (
        closing(PacedMicrophone(args.folder, sound, BUFFER_S)) as microphone,
        served(project, microphone.environment) as service,
    ):
        pid = service.process.pid
        for place, own in enumerate(service.get("sounds")["sounds"][:NAMED]):
            service.post("sounds/name", labels=[own["label"]], name=f"{own['ipa']}{place}")
        wait_until_idle(service)
        print(
            f"starting and indexing: {cpu_s(pid):.0f} s of CPU, {memory_mb(pid):.0f} MB; load {os.getloadavg()[0]:.1f}"
        )
        with Browser() as browser:
            time_views(service, browser)
            record_with_pages(service, browser, project, microphone, sound)
        print(f"peak memory after the views and the recording: {memory_mb(pid):.0f} MB")
        if args.quick:
            return
        time_report(service)
        time_download(service)
        print(f"peak memory after the download: {memory_mb(pid):.0f} MB")


if __name__ == "__main__":
    main()
