import subprocess
import sys

from tests.support.harness import ROOT


def normalise(data, *arguments):
    command = [sys.executable, ROOT / "manage.py", "normalise", *arguments]
    return subprocess.run(command, input=data, capture_output=True, check=False)


def test_each_line_comes_back_with_the_rest_as_typed():
    done = normalise(b"We nid  wata!!\r\n\nKotido \xe9\0 \x0c\xe2\x80\xa8 ok\ncome b4 noon")
    assert done.stdout == b"We need  water!!\r\n\nKotido \xe9\0 \x0c\xe2\x80\xa8 ok\ncome before noon\n"


def test_a_line_is_answered_before_the_next_is_sent():
    command = [sys.executable, ROOT / "manage.py", "normalise"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for typed, read in ((b"We nid wata\n", b"We need water\n"), (b"ok\n", b"ok\n")):
            process.stdin.write(typed)
            assert process.stdout.readline() == read


def test_no_line_is_cut_between_batches():
    assert normalise(b"come b4 noon\r\n" * 20_000).stdout == b"come before noon\r\n" * 20_000


def test_a_language_without_a_dictionary_learns_from_the_input_when_asked():
    lines = "".join(f"nou bezwen {count} tant\n" for count in range(9)).encode() + b"nou bzwen dlo\n"
    assert normalise(lines, "--language", "ht").stdout == lines
    assert normalise(lines, "--language", "ht", "--learn").stdout.endswith(b"nou bezwen dlo\n")


def test_utf16_is_refused_in_one_line():
    done = normalise("water\n".encode("utf-16"))
    assert (done.returncode, done.stderr) == (1, b"Error: The input is UTF-16. Save it as UTF-8.\n")
