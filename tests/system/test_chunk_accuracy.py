from tests.helpers.cli import call_cli
from tests.helpers.paths import REPOSITORY_ROOT


def test_chunker_and_aligner_reach_accuracy_on_real_data(real_data, tmp_path):
    table = call_cli("chunker", real_data / "treebanks/sequoia.mrg", f"--out={tmp_path}/c").stdout
    assert float(table.splitlines()[1].split()[1]) >= 88
    flags = [f"--chunker={tmp_path}/c", f"--lexicon={real_data}/lexicons/fvdp.fr-vi.tsv"]
    flags += [f"--gold={REPOSITORY_ROOT}/benchmarks/chunk_labels/dev.jsonl"]
    files = real_data / "fr-vi/train.fr", real_data / "fr-vi/train.vi"
    header, *rows = call_cli("chunks", "--src=fr", "--tgt=vi", *files, *flags).stdout.splitlines()
    scores = dict(zip(header.split(), map(float, rows[1].split()), strict=True))
    assert (len(rows), scores["threshold"]) == (6, 2)
    assert scores["precision"] > 70
