import json
import subprocess
import sys

from numeracy_jax.main import main

TAG = [sys.executable, "-m", "numeracy_jax.main", "tag"]


def test_other_fields_pass_through_in_order(tmp_path, capfd):
    (file := tmp_path / "in.csv").write_text("id;Title;by\n7;Born in 1987;Ann\n8;Nothing;Bo\n")
    assert main(["numeracy", "tag", str(file), "--field=title"]) == 0
    first, second = map(json.loads, capfd.readouterr().out.splitlines())
    assert list(first) == ["id", "title", "by", "text", "numerals"]
    assert list(first["numerals"][0].values())[:-1] == ["1987", 8, 12, 1987, None, None, "YEAR"]
    assert second["numerals"] == []


def test_a_bad_record_is_named_and_leaves_no_output_file(tmp_path, capfd):
    (file := tmp_path / "in.jsonl").write_text('{"text": "5 cats"}\n{"text": ["6 dogs"]}\n')
    assert main(["numeracy", "tag", str(file), f"--output={tmp_path / 'out.jsonl'}"]) == 1
    [message] = capfd.readouterr().err.splitlines()
    assert "in.jsonl, line 2" in message
    assert list(tmp_path.iterdir()) == [file]


def test_a_trained_model_can_stand_in(tiny_run, tmp_path, capfd):
    (file := tmp_path / "in.txt").write_text("It cost $5 in 1987.\n")
    model = tiny_run("nuer.py")
    capfd.readouterr()
    assert main(["numeracy", "tag", str(file), f"--model={model}", "--scheme=paper"]) == 0
    numerals = json.loads(capfd.readouterr().out)["numerals"]
    assert [numeral["value"] for numeral in numerals] == [5, 1987]
    assert all(numeral["score"] < 0.9 for numeral in numerals)  # it had three steps to learn


def test_it_answers_line_by_line_and_ends_quietly_when_the_reader_leaves():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(TAG, text=True, bufsize=1, **pipes) as process:
        process.stdin.write("Born in 1987\n")
        assert json.loads(process.stdout.readline())["text"] == "Born in 1987"
        process.stdout.close()
        process.stdin.write("Born in 1988\n")
        process.stdin.close()
        assert (process.wait(60), process.stderr.read()) == (0, "")
