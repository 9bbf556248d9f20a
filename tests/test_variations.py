from dataclasses import replace

import pytest
from benchmarks.variations import AMBIGUOUS, FAILED, SAME, trials
from benchmarks.variations.samples import made_samples, real_samples

SAMPLES = made_samples()


def check(sample, folder):
    tried = list(trials(sample, folder))
    assert [trial for trial in tried if trial.outcome == FAILED] == []
    assert sum(trial.outcome == SAME for trial in tried) >= 10
    assert sum(trial.outcome == AMBIGUOUS for trial in tried) <= 3


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file_name)
def test_a_file_reads_the_same_however_it_was_saved(sample, tmp_path):
    check(sample, tmp_path)


def test_so_does_a_real_export_in_sections(real_data, tmp_path):
    check(next(sample for sample in real_samples() if sample.file_name == "rowpro5.csv"), tmp_path)


def test_a_careless_reader_is_found_out(tmp_path):
    careless = replace(SAMPLES[0], read=lambda path: float(path.read_text().split("\n")[1].split(",")[0]))
    faults = {trial.variation: trial.fault for trial in trials(careless, tmp_path)}
    assert (faults["Windows line ends"], faults["columns reversed"]) == ("", "misread")
    assert "ValueError" in faults["semicolons"]
