"""Input past each kind of limit, given to the command under a cap on memory and on time."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from benchmarks.doors import peaks_mb

CAP_GB, CAP_S = 2, 20
GAPS = "time_s,rider,distance_m,sigma_m\n"


def _cases(folder: Path) -> dict[str, list[object]]:
    def file(name, text="", size=0):
        with (folder / name).open("w") as opened:
            opened.write(text)
            opened.truncate(size or None)
        return folder / name

    (images := folder / "images").mkdir()
    Image.new("1", (30_000, 30_000)).save(images / "0.png")
    judge, solve = ["drafting", "judge"], ["tournament", "solve"]
    gaps, view = file("gaps.csv", GAPS + "0,A,8,0.3\n"), file("view.csv", "time_s,x_px,y_px\n0,1,1\n")
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 99}]\n" for n in range(1, 9))
    crowd = "lateral_m," + GAPS + "".join(f"0,0,{n},8,1\n" for n in range(5000))
    video = file("huge.y4m", "YUV4MPEG2 W12000 H12000 F30:1 C420\nFRAME\n", 220_000_000)
    return {
        "an image of 30,000 px a side": ["drafting", "analyze", images, "--fps", 10],
        "a video of 12,000 px a side": ["drafting", "analyze", video],
        "a table of 10 GB": [*judge, file("huge.csv", GAPS, 10**10)],
        "a table that never ends": [*judge, "/dev/zero"],
        "30 million empty lines": [*judge, file("lines.csv", GAPS + "\n" * 30_000_000)],
        "100,000 columns": [*judge, file("wide.csv", "x," * 100_000 + GAPS)],
        "200,000 riders": [*judge, file("a.csv", GAPS + "".join(f"{n},{n},8,1\n" for n in range(200_000)))],
        "5,000 riders at once": [*judge, file("b.csv", crowd)],
        "100 cameras": ["ball3d", "reconstruct", *["--view", view, "auto:1920x1080"] * 100],
        "a billion teams": [*solve, file("cup.yaml", "stages: [{play: knockout, teams: 1-1000000000}]")],
        "YAML nested 40,000 deep": [*solve, file("deep.yaml", "[" * 40_000 + "]" * 40_000)],
        "YAML aliases for 10¹⁶ values": [*judge, gaps, "--rule", file("aliases.yaml", aliases)],
        "a FIT file of 10 GB": ["pedal", "analyze", file("huge.fit", "\x0e\x10\0\0\0\0\0\0.FIT", 10**10)],
    }


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_GB * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_S,) * 2)


def main() -> None:
    print("| input | refused after (s) | peak (MB) | with |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        out, failed = Path(folder, "out"), 0
        for name, words in _cases(Path(folder)).items():
            begun, command = time.perf_counter(), [*map(str, ["sportsense", *words, "--out", out])]
            with (
                subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=_cap) as run,
                peaks_mb(run.pid) as peaks,
            ):
                said = run.communicate()[1].replace(f"{folder}/", "").strip()
            clean = run.returncode == 2 and "\n" not in said and not out.exists()
            failed += not clean
            cells = [name, f"{time.perf_counter() - begun:.1f}", f"{sum(peaks.values()):.0f}"]
            print("|", " | ".join([*cells, said if clean else f"**status {run.returncode}** {said}"]), "|")
    if failed:
        sys.exit(f"{failed} inputs were not refused in one line")
